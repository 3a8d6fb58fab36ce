import { setTimeout as sleep } from 'node:timers/promises';
import { JsonRpcProvider, Wallet } from 'ethers';
import { routerCall } from '#dist/sandbox/contracts.js';
import { onStage, peakMemory, until } from './stage.js';

/** From the chain's own logs. The first and last blocks are left out, since the load only partly covers them. */
async function perBlock(world, expected) {
  const settlements = await world.audit.settlements();
  const forwarded = new Set(settlements.filter(({ outcome }) => outcome === 'forwarded').map(({ nonce }) => nonce));
  if (forwarded.size !== expected) throw new Error(`${forwarded.size} of ${expected} transfers were forwarded`);
  const [first, last] = [settlements[0].blockNumber, settlements.at(-1).blockNumber];
  const inside = settlements.filter(({ blockNumber }) => blockNumber > first && blockNumber < last);
  return inside.length / (last - first - 1);
}

/** The plain relayer sends one transaction, polls for its receipt each second, and then sleeps for a second. */
export function baseline(relays, distance) {
  return onStage(async ({ world, proxy }) => {
    const provider = new JsonRpcProvider(proxy.url, 1, { staticNetwork: true, cacheTimeout: -1, batchMaxCount: 1 });
    const wallet = new Wallet(world.relayer.privateKey, provider);
    for (let sent = 0; sent < relays; sent++) {
      const call = routerCall(world.router, world.fabricate());
      const { hash } = await wallet.sendTransaction({
        ...call,
        gasLimit: ((await wallet.estimateGas(call)) * 120n) / 100n,
      });
      while (!(await provider.getTransactionReceipt(hash))) await sleep(1000);
      await sleep(1000);
    }
    provider.destroy();
    return { perBlock: await perBlock(world, relays), callsPerRelay: proxy.count() / relays };
  }, distance);
}

/** Posts a backlog at once, and follows it until every relay is final. */
export function backlog(wallets, relays, distance) {
  return onStage(async ({ world, proxy, serve }) => {
    const keys = world.relayers.slice(0, wallets).map(({ privateKey }) => privateKey);
    const { service, api } = await serve({ RELAYER_PRIVATE_KEY: keys.join(), IRIS_RATE_LIMIT_PER_SECOND: '100000' });
    const burns = Array.from({ length: relays }, () => world.fabricate());
    for (const burn of burns) burn.entry.attestation = burn.attestation;
    proxy.clearRecords();

    await Promise.all(burns.map((burn) => api.post(burn)));
    await until(async () => JSON.parse(await api.get('/health')).jobs.confirmed === relays, 'the relays');
    await world.ethereum.finalize();
    const last = (await world.audit.settlements()).at(-1);
    const { txHash } = burns.find(({ nonce }) => nonce === last.nonce);
    await until(async () => JSON.parse(await api.get(`/relay/${txHash}/transfers`)).transfers[0].finalized, 'finality');
    const [callsPerRelay, calls] = [proxy.count() / relays, { ...proxy.counts }];

    await sleep(2500);
    proxy.clearRecords();
    await sleep(10_000);
    const idleCalls = proxy.count();
    return {
      perBlock: await perBlock(world, relays),
      callsPerRelay,
      calls,
      idleCalls,
      memory: await peakMemory(service.pid),
    };
  }, distance);
}

const IN_FLIGHT_PER_WALLET = 16;

/** Lets a backlog gather while the node is down, and measures the first blocks after sending has resumed. */
export function afterOutage(wallets, relays, blocks, distance) {
  return onStage(async ({ world, proxy, serve }) => {
    const keys = world.relayers.slice(0, wallets).map(({ privateKey }) => privateKey);
    const { service, api } = await serve({ RELAYER_PRIVATE_KEY: keys.join(), IRIS_RATE_LIMIT_PER_SECOND: '100000' });
    await proxy.down();
    for (let posted = 0; posted < relays; posted += 500) {
      const burns = Array.from({ length: 500 }, () => world.fabricate());
      for (const burn of burns) burn.entry.attestation = burn.attestation;
      await Promise.all(burns.map((burn) => api.post(burn)));
    }
    const waiting = async () =>
      Number(/xrelay_waiting_jobs\{reason="node_unavailable"\} (\d+)/.exec(await api.get('/metrics'))?.[1]);
    await until(
      async () => (await sleep(2000), (await waiting()) >= relays),
      'the backlog to wait for the node',
      900_000,
    );

    proxy.clearRecords();
    await proxy.up();
    await until(async () => (await world.audit.settlements()).length > 0, 'the first relay');
    const [{ blockNumber: first }] = await world.audit.settlements();
    await until(async () => (await world.ethereum.blockNumber()) >= first + blocks - 1, 'the blocks');
    const [calls, memory] = [{ ...proxy.counts }, await peakMemory(service.pid)];
    const mined = (await world.audit.settlements()).filter(({ blockNumber }) => blockNumber < first + blocks).length;
    const callsPerRelay = Object.values(calls).reduce((sum, count) => sum + count) / calls.eth_sendRawTransaction;
    return { share: mined / (blocks * wallets * IN_FLIGHT_PER_WALLET), callsPerRelay, calls, memory };
  }, distance);
}
