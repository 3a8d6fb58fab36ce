import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { JsonRpcProvider, Wallet } from 'ethers';
import { routerCall } from '#dist/sandbox/contracts.js';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { DISTANT, onStage, percentile, until } from './stage.js';

/** From the start of a POST to its transaction's arrival at the node. */
export async function timeRelay({ world, proxy }, api, fields = {}) {
  const burn = world.fabricate(fields);
  const isOurs = ({ params }) => params[0].includes(burn.nonce.slice(2));
  const broadcast = proxy.inject({ method: 'eth_sendRawTransaction', when: isOurs, times: 1 });
  const startedAt = performance.now();
  await api.post(burn);
  await Promise.race([broadcast.hit, sleep(10_000, undefined, { ref: false })]);
  const taken = performance.now() - startedAt;
  // The pause keeps the next relay out of step with the blocks and with the service's ticks.
  await sleep(310);
  return taken;
}

const figuresOf = (times) => ({ median: percentile(times, 0.5), p95: percentile(times, 0.95) });

async function sampled(samples, measure) {
  const times = [];
  for (let sample = 0; sample < samples; sample++) times.push(await measure());
  return figuresOf(times);
}

/** Relays one at a time, with every default. */
export const postToBroadcast = (samples) =>
  onStage(async (stage) => {
    const { api } = await stage.serve();
    return sampled(samples, () => timeRelay(stage, api));
  });

/** Each relay here meets a sender that is still busy with the one before. */
export const distantPostToBroadcast = (samples) =>
  onStage(async (stage) => {
    const { api } = await stage.serve();
    return sampled(samples, () => timeRelay(stage, api));
  }, DISTANT);

const CYCLE_MS = 2000;
const untilTick = (phaseMs) => sleep(CYCLE_MS - ((performance.now() + phaseMs) % CYCLE_MS));

/** The plain relayer has a poller and a submitter, each on a 2 s cycle, and sends with ethers. */
export const baselinePostToBroadcast = (samples) =>
  onStage(async (stage) => {
    const { world, proxy } = stage;
    const provider = new JsonRpcProvider(proxy.url, 1, { staticNetwork: true, cacheTimeout: -1, batchMaxCount: 1 });
    const wallet = new Wallet(world.relayer.privateKey, provider);
    let relaying;
    async function relay({ sourceDomain, txHash }) {
      await untilTick(0);
      const { messages } = await (
        await fetch(`${world.iris.url}/v2/messages/${sourceDomain}?transactionHash=${txHash}`)
      ).json();
      await untilTick(CYCLE_MS / 2);
      const call = routerCall(world.router, messages[0]);
      return wallet.sendTransaction({ ...call, gasLimit: ((await wallet.estimateGas(call)) * 120n) / 100n });
    }
    const figures = await sampled(samples, async () => {
      await sleep(Math.random() * CYCLE_MS);
      const taken = await timeRelay(stage, { post: async (burn) => void (relaying = relay(burn)) });
      await relaying;
      return taken;
    });
    provider.destroy();
    return figures;
  }, DISTANT);

/** From the moment that anvil has a relay's receipt until the API shows the job as confirmed. */
export const minedToConfirmed = (samples) =>
  onStage(async ({ world, serve }) => {
    const { api } = await serve();
    return sampled(samples, async () => {
      await sleep(Math.random() * 500);
      const burn = world.fabricate();
      await api.post(burn);
      const job = async () => JSON.parse(await api.get(`/relay/${burn.txHash}`));
      let hash;
      while (!(hash = (await job()).ethTxHash)) await sleep(50);
      while (!(await world.ethereum.receipt(hash))) await sleep(10);
      const minedAt = performance.now();
      while ((await job()).status !== 'confirmed') await sleep(10);
      return performance.now() - minedAt;
    });
  }, DISTANT);

/** Burns that have waited 15 minutes become ready at random moments. Each is timed until its job's `attestedAt`. */
export const readyToNoticed = (open) =>
  onStage(async ({ world, serve, sql }) => {
    const { api } = await serve();
    const burns = Array.from({ length: open }, () => world.fabricate());
    for (const burn of burns) burn.entry.pending = true;
    await Promise.all(burns.map((burn) => api.post(burn)));
    await sleep(3000);
    await sql(`UPDATE cctp_job SET polling_since = polling_since - interval '15 minutes'`);
    await sleep(5000);
    const delays = await Promise.all(
      burns.map(async ({ entry, txHash }) => {
        await sleep(Math.random() * 10_000);
        entry.pending = false;
        const readyAt = Date.now();
        let attestedAt;
        await until(
          async () => (await sleep(1000), (attestedAt = JSON.parse(await api.get(`/relay/${txHash}`)).attestedAt)),
          'the attestation',
        );
        return Date.parse(attestedAt) - readyAt;
      }),
    );
    return { median: percentile(delays, 0.5), worst: Math.max(...delays) };
  }, DISTANT);

/** Follows a chain of empty 2 s blocks by polling, and counts the calls once the follower has settled in. */
export const callsPerEmptyBlock = (blocks) =>
  onStage(async ({ world, serve, keep, folder }) => {
    const { anvil, chainId, domain } = await world.chain('base', { blockTime: 2 });
    const proxy = keep(await startFaultProxy(anvil.url, { countsOnly: true }), (part) => part.close());
    proxy.setPlan({ latencyMs: DISTANT.network });
    const CONFIG_FILE = join(folder, 'xrelay.yaml');
    await writeFile(CONFIG_FILE, JSON.stringify({ chains: { base: { chainId, rpc: [proxy.url], cctp: { domain } } } }));
    await serve({ CONFIG_FILE });
    await sleep(15_000);
    proxy.clearRecords();
    await sleep(2000 * blocks);
    return { perBlock: proxy.count() / blocks, calls: { ...proxy.counts } };
  }, DISTANT);
