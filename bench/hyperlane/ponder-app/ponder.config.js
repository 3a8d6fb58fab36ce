import { createConfig } from 'ponder';

const { chainId, url, contracts } = JSON.parse(process.env.BENCH_CHAIN);

export default createConfig({
  // Ponder limits its rate for each URL, so one URL many times lifts the limit.
  chains: { bench: { id: chainId, rpc: Array(100).fill(url), disableCache: true } },
  contracts: Object.fromEntries(
    Object.entries(contracts).map(([name, contract]) => [name, { ...contract, chain: 'bench', startBlock: 0 }]),
  ),
});
