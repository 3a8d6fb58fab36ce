import { setTimeout as sleep } from 'node:timers/promises';
import { toQuantity } from 'ethers';
import { KNOWN_CHAINS } from '#dist/domain/cctp/chains.js';
import { transmitter } from '#dist/sandbox/contracts.js';
import { toBytes32 } from '#dist/sandbox/messages.js';
import { peakMemory } from '../relay/stage.js';
import { onStage } from './stage.js';

const MAINNETS = [...KNOWN_CHAINS.values()].filter(({ isTestnet }) => !isTestnet);
const LOCAL_DOMAIN = transmitter.call('localDomain').data;
/** The service is ready before it has heard from every node, so its start is given this much longer. */
const START_MS = 3000;

/** Makes a proxy pass for another chain than its anvil's. */
function disguise(proxy, { chainId, domain }) {
  const asksDomain = ({ params: [call] }) => (call.data ?? call.input) === LOCAL_DOMAIN;
  proxy.inject({ method: 'eth_chainId', answer: { result: toQuantity(chainId) } });
  proxy.inject({ method: 'eth_call', when: asksDomain, answer: { result: toBytes32(domain) } });
  return proxy;
}

/** Counts the RPC calls of a service that has a route to every mainnet and no work, while it is probed. */
export function idleDestinations(seconds) {
  return onStage(['ethereum'], async ({ chains: [ethereum], proxyTo, serve }) => {
    const proxies = await Promise.all(MAINNETS.map(async (chain) => disguise(await proxyTo(ethereum), chain)));
    const { service, api } = await serve(
      MAINNETS.map(({ chainId }, at) => ({ name: `chain-${chainId}`, chainId, rpc: proxies[at].url })),
    );
    await sleep(START_MS);
    const unheard = MAINNETS.find((_, at) => proxies[at].count('eth_call') === 0);
    if (unheard) throw new Error(`The start did not check ${unheard.name}, so its silence would show nothing`);
    const countAll = () => proxies.reduce((total, proxy) => total + proxy.count(), 0);
    const atStart = countAll();

    for (const proxy of proxies) proxy.clearRecords();
    for (let second = 0; second < seconds; second++) {
      await Promise.all([api.get('/health/ready'), sleep(1000)]);
    }
    const calls = {};
    for (const [method, count] of proxies.flatMap(({ counts }) => Object.entries(counts))) {
      calls[method] = (calls[method] ?? 0) + count;
    }

    // A scrape reads each wallet's balance and nonce. Someone asked for those calls, so they are counted apart.
    const beforeScrape = countAll();
    await api.get('/metrics');
    const perScrape = countAll() - beforeScrape;
    return { destinations: MAINNETS.length, atStart, calls, perScrape, memory: await peakMemory(service.pid) };
  });
}
