import { getBytes } from 'ethers';
import { Misconfigured } from '../../../application/errors.js';
import type { Route } from '../../../domain/cctp/route.js';
import { checksummed, type Hex, joined, readUint, slice, uint } from '../../../domain/hex.js';
import { codeAt, ethCall } from '../contracts.js';
import type { RpcPool } from '../rpc-pool.js';
import { encodeDelivery } from './transmitter.js';

const [PUSH1, PUSH32, DELEGATECALL] = [0x60, 0x7f, 0xf4];
/** This has the length and the versions of a burn, so that a wrapper passes it on and the transmitter refuses it in words. */
const PROBE = { message: joined(uint(1, 4), uint(0, 144), uint(1, 4), uint(0, 224)), attestation: '0x' } as const;
const NO_SUCH_SELECTOR = '0xfffffffe';

/**
 * Checks that a wrapper has its route's function, and throws Misconfigured if it surely has not.
 *
 * - A contract's code holds the selector of each of its functions.
 * - A proxy's code does not, but it answers a call to a function that exists differently from a call to none.
 * - A proxy that answers both alike may still have the function, so the result is then `unsure`.
 */
export async function wrapperFunction(rpc: RpcPool, route: Route): Promise<'found' | 'unsure'> {
  const { contract, selector, origin, chain } = route;
  const named = `${origin}: the contract ${checksummed(contract)}`;
  const code = await codeAt(rpc, contract);
  if (code === '0x') throw new Misconfigured(`${named} has no code on ${chain}`);
  // The compiler leaves a selector's leading zero bytes out.
  if (!selector || code.includes(selector.replace(/^0x(00)*/, ''))) return 'found';

  const answerTo = (called: Hex) => ethCall(rpc, { to: contract, data: encodeDelivery(PROBE, called) });
  const [own, other] = await Promise.all([answerTo(selector), answerTo(NO_SUCH_SELECTOR)]);
  // A refusal may quote the selector that it was given, so only its own selector is compared.
  const shapeOf = (answer: typeof own) => (answer.ok ? 'ok' : slice(answer.revertData ?? '0x', 0, 4));
  if (shapeOf(own) !== shapeOf(other)) return 'found';
  if (delegates(code)) return 'unsure';
  const meant =
    route.kind === 'hook-wrapper' ? "`relay(bytes,bytes)` of Circle's hook wrapper" : "the route's `function`";
  throw new Misconfigured(`${named} on ${chain} has no function with the selector ${selector}, which is ${meant}`);
}

function delegates(code: Hex): boolean {
  const bytes = getBytes(code);
  // The compiler's metadata ends the code, and its last two bytes give its length. It could hold any byte.
  const metadata = 2 + Number(readUint(code, Math.max(0, bytes.length - 2), 2));
  const end = metadata < bytes.length ? bytes.length - metadata : bytes.length;
  for (let at = 0; at < end; at++) {
    const opcode = bytes[at] ?? 0;
    if (opcode === DELEGATECALL) return true;
    if (opcode >= PUSH1 && opcode <= PUSH32) at += opcode - PUSH1 + 1;
  }
  return false;
}
