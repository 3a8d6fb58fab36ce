import { examine, fail, ok, warn, type Finding } from '../../application/finding.js';
import type { Finality } from '../../domain/chain/finality.js';
import { HttpClient } from '../http-client.js';
import { RpcEndpoint } from './rpc-endpoint.js';
import { unlessRefused } from './rpc-error.js';
import type { RpcPoolOptions } from './rpc-pool.js';
import { blockHeader, count } from './rpc-schemas.js';

/** Each endpoint by itself, because the pool would hide a dead one behind the next. */
export async function diagnoseEndpoints(
  { chainId, urls, timeoutMs }: RpcPoolOptions,
  finality: Finality,
  setting: string,
): Promise<Finding[]> {
  const http = new HttpClient({ timeoutMs, maxReplyBytes: 4 * 1024 * 1024 });
  const findings = urls.map((url, index) => {
    const endpoint = new RpcEndpoint(`RPC endpoint ${index + 1}`, url, http, () => undefined);
    const subject = `Chain ${chainId}, endpoint ${index + 1}`;
    return examine(subject, `Check that URL in ${setting}, and its provider.`, async () => {
      const actual = await endpoint.call('eth_chainId', [], count);
      if (actual !== chainId) {
        const text = `it is on the wrong chain: chain id ${actual}, expected ${chainId}`;
        return [fail(subject, text, `Correct that URL in ${setting}, or the chain that is configured.`)];
      }
      const head = await endpoint.call('eth_blockNumber', [], count);
      const askFinal = () => endpoint.call('eth_getBlockByNumber', ['finalized', false], blockHeader.nullable());
      if (finality !== 'finalized' || (await unlessRefused(askFinal()))) return [ok(subject, `at block ${head}`)];
      return [warn(subject, `at block ${head}, with no finalized block`, 'Set the finality to a depth in blocks.')];
    });
  });
  return (await Promise.all(findings).finally(() => http.close())).flat();
}
