import { createRequire } from 'node:module';
import { AbiCoder, Interface, type InterfaceAbi } from 'ethers';
import { type Address, type Hex, slice, toHex } from '../../domain/hex.js';
import { printable } from '../../domain/text.js';
import { ERROR_STRING, executed, type Execution } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { bytes, toQuantity } from './rpc-schemas.js';

const require = createRequire(import.meta.url);

/** Loads an ABI by the name of its file in `abi/`. */
export const loadAbi = (name: string): Interface => new Interface(require(`#abi/${name}.json`) as InterfaceAbi);

export function topicOf(abi: Interface, event: string): Hex {
  const fragment = abi.getEvent(event);
  if (!fragment) throw new Error(`The ABI has no event ${event}`);
  return toHex(fragment.topicHash);
}

/** Gives the text of an `Error(string)`, the start of any other revert data, or null if there is no data. */
export function revertReason(data: Hex | null): string | null {
  if (data === null || data === '0x') return null;
  if (slice(data, 0, 4) === ERROR_STRING) {
    try {
      // The string is decoded as bytes, because a contract's text need not be UTF-8.
      const text = String(AbiCoder.defaultAbiCoder().decode(['bytes'], slice(data, 4))[0]);
      return printable(Buffer.from(text.slice(2), 'hex').toString());
    } catch {
      // Revert data that does not decode is shown as bytes.
    }
  }
  return `revert data ${slice(data, 0, 36)}`;
}

export function ethCall(
  rpc: RpcPool,
  call: { from?: Address; to: Address; data: string },
  block?: number,
): Promise<Execution<Hex>> {
  return executed(rpc.call('eth_call', [call, block === undefined ? 'latest' : toQuantity(block)], bytes));
}

export const codeAt = (rpc: RpcPool, address: Address): Promise<Hex> =>
  rpc.call('eth_getCode', [address, 'latest'], bytes);

export interface Contract {
  address: Address;
  abi: Interface;
}

/** Reads the one word that a getter returns, or gives null if the contract has no such getter. */
export async function readWord(
  rpc: RpcPool,
  contract: Contract,
  getter: string,
  args: unknown[] = [],
  block?: number,
): Promise<Hex | null> {
  const data = contract.abi.encodeFunctionData(getter, args);
  const result = await ethCall(rpc, { to: contract.address, data }, block);
  return result.ok && result.value.length === 66 ? result.value : null;
}
