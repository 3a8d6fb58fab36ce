import { examine, fail, ok, warn, type Finding } from '../../application/finding.js';
import { checksummed, type Address } from '../../domain/hex.js';
import { codeAt, ethCall } from './contract-reader.js';
import type { RpcPool } from './rpc-pool.js';

/** A wrong address gives no error when it is followed, only an empty index. */
export function diagnoseContracts(
  rpc: RpcPool,
  chain: string,
  contracts: Record<string, Address | undefined>,
): Promise<Finding[]> {
  const check = async (role: string, address: Address) =>
    (await codeAt(rpc, address)) === '0x'
      ? fail(`${role} on ${chain}`, `${checksummed(address)} has no code`, 'Correct that address in xrelay.yaml.')
      : ok(`${role} on ${chain}`, checksummed(address));
  return examine(`Contracts on ${chain}`, 'Mend its endpoints first.', () =>
    Promise.all(Object.entries(contracts).flatMap(([role, address]) => (address ? check(role, address) : []))),
  );
}

const LOCAL_DOMAIN = '0x8d3638f4';

/** A mailbox and a transmitter each know their own domain. */
export function diagnoseDomain(
  rpc: RpcPool,
  chain: string,
  { key, contract, domain }: { key: string; contract: Address; domain: number },
): Promise<Finding[]> {
  const setting = `chains.${chain}.${key}`;
  return examine(setting, 'Mend its endpoints first.', async () => {
    const answer = await ethCall(rpc, { to: contract, data: LOCAL_DOMAIN });
    if (!answer.ok || answer.value.length !== 66)
      return [warn(setting, `${checksummed(contract)} names no domain`, 'Check that address.')];
    const actual = Number(answer.value);
    return actual === domain
      ? []
      : [fail(setting, `its domain is ${actual}, not ${domain}`, `Set its domain to ${actual}.`)];
  });
}
