import type { Interface } from 'ethers';
import type { Address, Hex } from '../../domain/hex.js';
import { executed, type Execution } from './rpc-error.js';
import type { RpcPool } from './rpc-pool.js';
import { bytes, toQuantity } from './rpc-schemas.js';

export function ethCall(
  rpc: RpcPool,
  call: { from?: Address; to: Address; data: string },
  block?: number,
): Promise<Execution<Hex>> {
  return executed(rpc.call('eth_call', [call, block === undefined ? 'latest' : toQuantity(block)], bytes));
}

export const codeAt = (rpc: RpcPool, address: Address): Promise<Hex> =>
  rpc.call('eth_getCode', [address, 'latest'], bytes);

/** A getter's one word, or null if the contract has no such getter. */
export async function readWord(
  rpc: RpcPool,
  contract: { address: Address; abi: Interface },
  getter: string,
  args: unknown[] = [],
  block?: number,
): Promise<Hex | null> {
  const result = await ethCall(
    rpc,
    { to: contract.address, data: contract.abi.encodeFunctionData(getter, args) },
    block,
  );
  return result.ok && result.value.length === 66 ? result.value : null;
}
