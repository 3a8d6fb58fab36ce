import { describe, expect, inject, test } from 'vitest';
import { CONTRACTS } from '../../../sandbox/addresses.js';
import { spawnService } from '../../../sandbox/service.js';
import { configFile } from '../../support/chains.js';
import { afterMore, createRig } from '../../support/rig.js';
import { anotherEndpoint, expectAllDelivered, firstOffers, mineUntil, poolBurns, postBurns, SEND } from './support.js';

const KEY = 'private-key-1234';

/** A paused rig with a private endpoint. `settingsFor` gives the variables that name its URL to the service. */
async function startPrivateRig(settingsFor = (url) => ({ ETHEREUM_SEND_RPC_URL: url })) {
  const rig = await createRig();
  await rig.world.ethereum.setAutomine(false);
  const hidden = await anotherEndpoint(rig.world.ethereum.url);
  const settings = await settingsFor(`${hidden.url}/${KEY}`, rig);
  return { ...rig, hidden, settings, ...(await rig.start({ MAX_RETRIES: '1', LOG_LEVEL: 'trace', ...settings })) };
}

const kindsAt = (endpoint) => firstOffers(endpoint).map(({ data }) => (data === '0x' ? 'no-op' : 'relay'));

describe('private sending', () => {
  test('sends relays only to the private endpoint, even while it is down, and never logs its key', async () => {
    const rig = await startPrivateRig();
    const { api, hidden, proxy, service } = rig;
    const burns = await poolBurns(rig, 1);
    await expectAllDelivered(rig, burns);

    await hidden.down();
    burns.push(...(await postBurns(rig, 1)));
    await api.waitsFor(burns[1], 'node_unavailable');
    const refusing = hidden.inject({ answer: { error: { code: -32005, message: `rate limit reached for ${KEY}` } } });
    await hidden.up();
    await afterMore(3, () => refusing.hits);
    const progress = await api.progress(burns[1]);
    refusing.clear();
    await expectAllDelivered(rig, burns);

    expect(Object.keys(hidden.counts)).toEqual([SEND]);
    expect(kindsAt(hidden)).toEqual(['relay', 'relay']);
    expect(proxy.count(SEND)).toBe(0);
    const metrics = await (await fetch(`${service.url}/metrics`)).text();
    expect(metrics).toContain('endpoint="private 1"');
    expect(service.output()).toContain('was not accepted');
    expect(service.output() + metrics + JSON.stringify(progress)).not.toContain(KEY);
  });

  test('gives the nonce of a relay that lost a race to a public no-op, and goes on', async () => {
    const rig = await startPrivateRig();
    const { world, api, hidden, proxy } = rig;
    const leftOut = hidden.inject({ method: SEND, answer: 'swallow', when: () => firstOffers(hidden).length === 1 });
    const [lost] = await postBurns(rig, 1);
    await leftOut.hit;
    const { transactionHash } = await world.outsider.callRouter(lost);
    await mineUntil(rig, () => rig.sent()).toMatchObject([{ nonce: 0, data: '0x' }]);
    await api.reaches(lost, { status: 'confirmed', ethTxHash: transactionHash });

    const [next] = await postBurns(rig, 1);
    await mineUntil(rig, () => api.job(next)).toMatchObject({ status: 'confirmed' });
    expect(await rig.sent()).toMatchObject([{ data: '0x' }, { nonce: 1, status: 'success' }]);
    expect(Object.keys(hidden.counts)).toEqual([SEND]);
    expect(kindsAt(hidden)).toEqual(['relay', 'relay']);
    expect(kindsAt(proxy)).toEqual(['no-op']);
  });

  test("prefers a chain's sending.rpc to the variable, and neither the follower nor doctor calls it", async () => {
    let overruled;
    const rig = await startPrivateRig(async (url, { world, proxy }) => {
      overruled = await anotherEndpoint(world.ethereum.url);
      const ethereum = {
        chainId: 1,
        rpc: [proxy.url],
        sending: { rpc: [url] },
        hyperlane: { domain: 1, mailbox: CONTRACTS.batch },
      };
      return { ETHEREUM_SEND_RPC_URL: overruled.url, CONFIG_FILE: await configFile({ chains: { ethereum } }) };
    });
    const { world, api, hidden, proxy, settings, databaseUrl } = rig;
    await expectAllDelivered(rig, await postBurns(rig, 1));
    const head = await world.ethereum.blockNumber();
    await expect
      .poll(async () => JSON.stringify((await api.request('/chains')).body))
      .toContain(`"indexedTipHeight":${head}`);
    const env = { ...world.env(), ...settings, DATABASE_URL: databaseUrl };
    const doctor = await spawnService(env, { main: inject('bundle'), args: ['doctor'] });
    await doctor.exited;
    expect(doctor.output()).toContain('Chain 1, endpoint 1');

    expect(Object.keys(hidden.counts)).toEqual([SEND]);
    expect([overruled.count(), proxy.count(SEND)]).toEqual([0, 0]);
  });
});
