import { FetchRequest, JsonRpcProvider } from 'ethers';
import { codeOf, messageOf } from '../../../application/errors.js';

const TIMEOUT_MS = 10_000;
const POLL_INTERVAL_MS = 500;

/** Describes an error without ethers' long form, which holds the RPC URL and the signed transaction. */
export const explainFailure = (error: unknown): string =>
  error instanceof Error && 'shortMessage' in error ? String(error.shortMessage) : codeOf(error) || messageOf(error);

/**
 * Gives a provider on the first of a chain's endpoints that answers with its id. A Drippie's owner sends through it,
 * and not through the transaction sender, so that drips can be made before there is a database.
 */
export async function connectProvider({ chainId, rpc }: { chainId: number; rpc: string[] }): Promise<JsonRpcProvider> {
  const problems: string[] = [];
  for (const url of rpc.filter((each) => /^http/i.test(each))) {
    const request = Object.assign(new FetchRequest(url), { timeout: TIMEOUT_MS });
    // The cache of ethers would give two transactions in a row the same nonce.
    const provider = new JsonRpcProvider(request, chainId, { staticNetwork: true, cacheTimeout: -1, batchMaxCount: 1 });
    provider.pollingInterval = POLL_INTERVAL_MS;
    try {
      const found = Number(await provider.send('eth_chainId', []));
      if (found === chainId) return provider;
      problems.push(`it is on chain ${found}`);
    } catch (error) {
      problems.push(explainFailure(error));
    }
    provider.destroy();
  }
  throw new Error(`no endpoint answers for chain ${chainId} (${problems.join('; ')})`);
}
