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

/** One transaction, its receipt by polling each second, then a second's sleep. */
export function baseline(relays) {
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
  });
}

/** Posts a backlog at once, and follows it until every relay is final. */
export function backlog(wallets, relays) {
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
  });
}
