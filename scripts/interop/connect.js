import { FetchRequest, JsonRpcProvider } from 'ethers';

const TIMEOUT_MS = 10_000;

/** Without ethers' long form, which holds the RPC URL and the signed transaction. */
export const explain = (error) => error.shortMessage ?? error.code ?? error.message;

/** A provider on the first of a chain's endpoints that answers with its id. */
export async function connect({ chainId, rpc }) {
  const problems = [];
  for (const url of rpc.filter((each) => /^http/i.test(each))) {
    const request = Object.assign(new FetchRequest(url), { timeout: TIMEOUT_MS });
    // ethers' cache would give two transactions in a row the same nonce.
    const provider = new JsonRpcProvider(request, chainId, { staticNetwork: true, cacheTimeout: -1, batchMaxCount: 1 });
    provider.pollingInterval = 500;
    try {
      const found = Number(await provider.send('eth_chainId', []));
      if (found === chainId) return provider;
      problems.push(`it is on chain ${found}`);
    } catch (error) {
      problems.push(explain(error));
    }
    provider.destroy();
  }
  throw new Error(`no endpoint answers for chain ${chainId} (${problems.join('; ')})`);
}
