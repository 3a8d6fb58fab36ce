import { AbiCoder } from 'ethers';
import { Unavailable } from '../../application/errors.js';
import { type Hex, isHex, toHex } from '../../domain/hex.js';
import { classifySendError } from '../../domain/sending/send-result.js';
import { printable } from '../../domain/text.js';

export interface RpcCall {
  method: string;
  params: unknown[];
  /** A reply of more bytes than this counts as a refusal. */
  maxReplyBytes?: number;
}

export interface RpcErrorBody {
  code?: unknown;
  message: string;
  data?: unknown;
}

/** This error means that the node answered a call with an error of its own. */
export class RpcRefusal extends Unavailable {
  override readonly name = 'RpcRefusal';
  // The body is private so that printing the error does not show it, since a node can quote the key in its URL.
  readonly #body: RpcErrorBody;

  constructor(
    what: string,
    /** `words` is the node's message without secrets or signed bytes, so it is safe to log and to store. */
    readonly words: string,
    body: RpcErrorBody,
  ) {
    super(`${what}: ${words}`);
    this.#body = body;
  }

  get body(): RpcErrorBody {
    return this.#body;
  }
}

/** This error means that the node did not answer, or asked us to slow down. */
export class EndpointDown extends Unavailable {
  override readonly name = 'EndpointDown';

  constructor(
    message: string,
    readonly throttled = false,
  ) {
    super(message);
  }
}

/** Nodes say in these words that an execution failed. geth spaces them, and reth and anvil run them together. */
const EXECUTION_FAILED = [
  /revert|out ?of ?gas|gas required exceeds|vm execution error/i,
  /invalid ?((fe)?opcode|jump)|opcodenotfound|stack ?(underflow|overflow|limit reached)/i,
  /return data out of bounds|outofoffset/i,
];

/** Reads a revert out of a node's error. It gives null for any other error, which says nothing about the call. */
export function revertOf({ code, message, data }: RpcErrorBody): { data: Hex | null } | null {
  if (code !== 3 && !EXECUTION_FAILED.some((words) => words.test(message))) return null;
  const nested = typeof data === 'object' && data !== null && 'data' in data ? data.data : data;
  // Older versions of Nethermind put the word "revert" or "reverted" before the revert data.
  const bytes = typeof nested === 'string' ? nested.replace(/^revert(ed)? /i, '') : '';
  if (isHex(bytes) && bytes.length > 2) return { data: toHex(bytes) };
  const reason = /^execution reverted: (.+)$/is.exec(message)?.[1];
  return { data: reason === undefined ? null : encodeErrorString(reason) };
}

export const ERROR_STRING = '0x08c379a0';

/** Rebuilds `Error(string)` revert data from its text, because some gateways keep only the text. */
function encodeErrorString(reason: string): Hex {
  const encoded = AbiCoder.defaultAbiCoder().encode(['string'], [printable(reason)]);
  return `${ERROR_STRING}${encoded.slice(2)}`;
}

/** Tells whether the node says that it lacks the method, as opposed to failing at it. */
export function isUnsupported({ code, message }: RpcErrorBody): boolean {
  const namesTheMethod =
    /method\b.*\b(not|unsupported|unavailable|disabled)|(unsupported|unknown|invalid) (rpc )?method/i;
  return code === -32601 || code === -32004 || namesTheMethod.test(message);
}

export const isThrottled = (error: unknown): error is EndpointDown => error instanceof EndpointDown && error.throttled;

/** A throttled call waits this many steps before each retry. After the last retry, it counts as an outage. */
export const THROTTLE_STEPS = [1, 2, 4, 8];

export function namesThrottle(body: RpcErrorBody): boolean {
  return !revertOf(body) && (body.code === 429 || classifySendError(body.message) === 'throttled');
}

/** Turns a refusal into null, for a read that the caller can do without. An outage is still thrown. */
export async function unlessRefused<Value>(read: Promise<Value>): Promise<Value | null> {
  try {
    return await read;
  } catch (error) {
    if (error instanceof RpcRefusal) return null;
    throw error;
  }
}

export type Execution<Value> = { ok: true; value: Value } | { ok: false; revertData: Hex | null };

/** Turns the revert of an `eth_call` or `eth_estimateGas` into an answer. Any other error is thrown. */
export async function executed<Value>(call: Promise<Value>): Promise<Execution<Value>> {
  try {
    return { ok: true, value: await call };
  } catch (error) {
    const revert = error instanceof RpcRefusal ? revertOf(error.body) : null;
    if (!revert) throw error;
    return { ok: false, revertData: revert.data };
  }
}
