import { AbiCoder } from 'ethers';
import { Unavailable } from '../../application/errors.js';
import { isHex, toHex, type Hex } from '../../domain/hex.js';
import { classifySendError } from '../../domain/sending/send-result.js';
import { printable } from '../../domain/text.js';

export interface RpcCall {
  method: string;
  params: unknown[];
  /** A longer reply counts as a refusal. */
  maxReplyBytes?: number;
}

export interface RpcErrorBody {
  code?: unknown;
  message: string;
  data?: unknown;
}

/** The node answered, with an error. */
export class RpcRefusal extends Unavailable {
  override readonly name = 'RpcRefusal';
  // Private, so that printing the error does not show it: a node can quote the key in its URL.
  readonly #body: RpcErrorBody;

  constructor(message: string, body: RpcErrorBody) {
    super(message);
    this.#body = body;
  }

  get body(): RpcErrorBody {
    return this.#body;
  }
}

/** The node did not answer, or asked us to slow down. */
export class EndpointDown extends Unavailable {
  override readonly name = 'EndpointDown';

  constructor(
    message: string,
    readonly throttled = false,
  ) {
    super(message);
  }
}

/** geth spaces its words; reth and anvil run them together. */
const EXECUTION_FAILED = [
  /revert|out ?of ?gas|gas required exceeds|vm execution error/i,
  /invalid ?((fe)?opcode|jump)|opcodenotfound|stack ?(underflow|overflow|limit reached)/i,
  /return data out of bounds|outofoffset/i,
];

/** Only the node's own word for a failed execution counts: anything else says nothing about the call. */
export function revertOf({ code, message, data }: RpcErrorBody): { data: Hex | null } | null {
  if (code !== 3 && !EXECUTION_FAILED.some((words) => words.test(message))) return null;
  const nested = typeof data === 'object' && data !== null && 'data' in data ? data.data : data;
  // Older Nethermind puts a word before the bytes.
  const bytes = typeof nested === 'string' ? nested.replace(/^revert(ed)? /i, '') : '';
  if (isHex(bytes) && bytes.length > 2) return { data: toHex(bytes) };
  const reason = /^execution reverted: (.+)$/is.exec(message)?.[1];
  return { data: reason === undefined ? null : encodeErrorString(reason) };
}

/** Some gateways drop the revert data and keep only its text. */
function encodeErrorString(reason: string): Hex {
  return `0x08c379a0${AbiCoder.defaultAbiCoder()
    .encode(['string'], [printable(reason)])
    .slice(2)}`;
}

export function isThrottle(body: RpcErrorBody): boolean {
  return !revertOf(body) && (body.code === 429 || classifySendError(body.message) === 'throttled');
}

/** For a read whose absence is harmless: a refusal gives null, and an outage is still thrown. */
export async function unlessRefused<Value>(read: Promise<Value>): Promise<Value | null> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof RpcRefusal) return null;
    throw error;
  }
}

export type Execution<Value> = { ok: true; value: Value } | { ok: false; revertData: Hex | null };

/** For `eth_call` and `eth_estimateGas`: a revert is an answer, and any other error is thrown. */
export async function executed<Value>(call: Promise<Value>): Promise<Execution<Value>> {
  try {
    return { ok: true, value: await call };
  } catch (error) {
    const revert = error instanceof RpcRefusal ? revertOf(error.body) : null;
    if (!revert) throw error;
    return { ok: false, revertData: revert.data };
  }
}
