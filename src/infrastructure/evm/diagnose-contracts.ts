import { examine, fail, ok, type Finding } from '../../application/finding.js';
import { checksummed, type Address } from '../../domain/hex.js';
import type { RpcPool } from './rpc-pool.js';
import { bytes } from './rpc-schemas.js';

/** A wrong address gives no error when it is followed, only an empty index. */
export function diagnoseContracts(
  rpc: RpcPool,
  chain: string,
  contracts: Record<string, Address | undefined>,
): Promise<Finding[]> {
  const check = async (role: string, address: Address) =>
    (await rpc.call('eth_getCode', [address, 'latest'], bytes)) === '0x'
      ? fail(`${role} on ${chain}`, `${checksummed(address)} has no code`, 'Correct that address in xrelay.yaml.')
      : ok(`${role} on ${chain}`, checksummed(address));
  return examine(`Contracts on ${chain}`, 'Mend its endpoints first.', () =>
    Promise.all(Object.entries(contracts).flatMap(([role, address]) => (address ? check(role, address) : []))),
  );
}
