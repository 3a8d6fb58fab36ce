import { type Diagnosis, examine, fail, ok, warn } from '../../application/diagnosis.js';
import type { Finality } from '../../domain/chain/cursor.js';
import { type Address, checksummed } from '../../domain/hex.js';
import { HttpClient } from '../http-client.js';
import { codeAt, ethCall } from './contracts.js';
import { RpcEndpoint } from './rpc-endpoint.js';
import { isThrottled, unlessRefused } from './rpc-error.js';
import type { RpcPool, RpcPoolOptions } from './rpc-pool.js';
import { blockHeader, count } from './rpc-schemas.js';

const RATE_LIMIT_REMEDY =
  "Set RPC_RATE_LIMIT_PER_SECOND, or the chain's rateLimitPerSecond, within the provider's limit, and check your quota.";

/** Checks each endpoint by itself, because the pool would hide a dead one behind the next. */
export async function diagnoseEndpoints(
  { chainId, urls, timeoutMs, ratePerSecond }: RpcPoolOptions,
  finality: Finality,
  setting: string,
): Promise<Diagnosis[]> {
  const http = new HttpClient({ timeoutMs, maxReplyBytes: 4 * 1024 * 1024 });
  const diagnoses = urls.map((url, index) => {
    const endpoint = new RpcEndpoint(`RPC endpoint ${index + 1}`, url, http, { ratePerSecond });
    const subject = `Chain ${chainId}, endpoint ${index + 1}`;
    const check = async () => {
      const actual = await endpoint.call('eth_chainId', [], count);
      if (actual !== chainId) {
        const text = `it is on the wrong chain: chain id ${actual}, expected ${chainId}`;
        return [fail(subject, text, `Correct that URL in ${setting}, or the chain that is configured.`)];
      }
      const head = await endpoint.call('eth_blockNumber', [], count);
      // Some providers' plans answer `eth_chainId` and `eth_blockNumber` and nothing else.
      await endpoint.call('eth_getBlockByNumber', ['latest', false], blockHeader);
      const askFinal = () => endpoint.call('eth_getBlockByNumber', ['finalized', false], blockHeader.nullable());
      if (finality !== 'finalized' || (await unlessRefused(askFinal()))) return [ok(subject, `at block ${head}`)];
      return [warn(subject, `at block ${head}, with no finalized block`, 'Set the finality to a depth in blocks.')];
    };
    const warnIfThrottled = (error: unknown) => {
      if (!isThrottled(error)) throw error;
      return [warn(subject, error.message, RATE_LIMIT_REMEDY)];
    };
    return examine(subject, `Check that URL in ${setting}, and its provider.`, () => check().catch(warnIfThrottled));
  });
  return (await Promise.all(diagnoses).finally(() => http.close())).flat();
}

/** Checks that each contract has code, because following a wrong address gives no error, only an empty index. */
export function diagnoseContracts(
  rpc: RpcPool,
  chain: string,
  contracts: Record<string, Address | undefined>,
): Promise<Diagnosis[]> {
  const check = async (role: string, address: Address) =>
    (await codeAt(rpc, address)) === '0x'
      ? fail(`${role} on ${chain}`, `${checksummed(address)} has no code`, 'Correct that address in xrelay.yaml.')
      : ok(`${role} on ${chain}`, checksummed(address));
  return examine(`Contracts on ${chain}`, 'Mend its endpoints first.', () =>
    Promise.all(Object.entries(contracts).flatMap(([role, address]) => (address ? check(role, address) : []))),
  );
}

const LOCAL_DOMAIN = '0x8d3638f4';

/** Checks a configured domain against the one that the mailbox or transmitter itself reports. */
export function diagnoseDomain(
  rpc: RpcPool,
  chain: string,
  { key, contract, domain }: { key: string; contract: Address; domain: number },
): Promise<Diagnosis[]> {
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
