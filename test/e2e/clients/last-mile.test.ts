import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';
import { describe, expect, test } from 'vitest';
import { UNREGISTERED_REMOTE_DOMAIN } from '../../../sandbox/addresses.js';
import { XReserveApi } from '../../../sandbox/iris/xreserve-api.js';
import { bytesAt } from '../../../sandbox/messages.js';
import { sql } from '../../support/database.js';
import { atEnd, forSuite } from '../../support/lifetime.js';
import { afterMore } from '../../support/rig.js';
import { createRoutesRig } from '../routes/support.js';

async function startReceiver() {
  const events = [];
  const server = createServer(async (request, response) => {
    events.push(JSON.parse(await text(request)));
    response.writeHead(204).end();
  }).listen(0, '127.0.0.1');
  await once(server, 'listening');
  atEnd(() => server.close().closeAllConnections());
  const secret = `whsec_${randomBytes(32).toString('base64')}`;
  return { events, env: { WEBHOOK_URL: `http://127.0.0.1:${server.address().port}`, WEBHOOK_SECRET: secret } };
}

describe('the last mile', () => {
  const rig = forSuite(async () => {
    const [{ world, chains, databaseUrl, start }, receiver] = await Promise.all([
      createRoutesRig(['ethereum']),
      startReceiver(),
    ]);
    const circle = await XReserveApi.start(world.ethereum);
    atEnd(() => circle.stop());
    const { proxy } = chains.ethereum;
    const startWith = (env) =>
      start(undefined, {
        env: {
          ...world.env('relay-fee'),
          CONFIG_FILE: undefined,
          ETHEREUM_RPC_URL: proxy.url,
          ...receiver.env,
          ...env,
        },
      });
    const started = await startWith({ XRESERVE_API_URL: circle.url });
    return { world, proxy, databaseUrl, circle, events: receiver.events, startWith, ...started };
  });

  /** Each burn has its own amount, by which its attestation is told from the others. */
  let lastAmount = 100_000_000n;
  function fabricate(fields = {}) {
    const amount = (lastAmount += 1n);
    return { ...rig.world.fabricate({ router: 'relay-fee', amount, ...fields }), amount };
  }

  const transferOf = async (burn) => (await rig.api.progress(burn)).transfers[0];
  const eventsOf = ({ txHash }) => rig.events.filter(({ data }) => data.txHash === txHash);
  const typesOf = (burn) => eventsOf(burn).map(({ type }) => type);
  const requestsFor = ({ ethTxHash }) => rig.circle.requests.filter(({ txHash }) => txHash === ethTxHash);

  /** Waits for a burn's attestation, and holds it against the one that Circle has for a deposit of that amount. */
  async function expectAttested(burn) {
    await expect.poll(() => typesOf(burn)).toContain('relay.remote_attested');
    const { destinationTxHash, remoteAttestation } = await transferOf(burn);
    const deposits = await rig.circle.attestationsOf(destinationTxHash);
    const own = deposits.find(({ payload }) => BigInt(bytesAt(payload, 8, 32)) === burn.amount);
    const { payload, messageHash, attestation } = own;
    expect(remoteAttestation).toEqual({ payload, messageHash, attestation, seenAt: expect.any(String) });
    expect(eventsOf(burn).at(-1).transfers).toMatchObject([{ remoteAttestation }]);
  }

  test('is asked about only once a forward is final, until Circle attests, and is announced once', async () => {
    const { world, api, circle, proxy } = rig;
    const [burn, fallback] = [fabricate(), fabricate({ forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } })];
    const job = await api.relay(burn);
    await api.relay(fallback);
    await world.ethereum.mine(40);
    await afterMore(10, () => proxy.count());
    expect(await transferOf(burn)).toMatchObject({ finalized: false, remoteAttestation: null });
    expect(circle.requests).toEqual([]);

    circle.pending = true;
    await world.ethereum.finalize();
    // The stand-in answers with a 404 and with an empty list by turns.
    await expect.poll(() => requestsFor(job).length).toBeGreaterThanOrEqual(2);
    expect(await transferOf(burn)).toMatchObject({ finalized: true, remoteAttestation: null });
    circle.pending = false;
    await expectAttested(burn);

    // A later deposit's attestation shows that the loop has had passes in which to repeat itself.
    const asked = requestsFor(job).length;
    const later = fabricate();
    await api.relay(later);
    await world.ethereum.finalize();
    await expectAttested(later);
    expect(requestsFor(job)).toHaveLength(asked);
    expect(typesOf(burn).slice(-3)).toEqual(['relay.confirmed', 'relay.finalized', 'relay.remote_attested']);
    expect(await api.job(burn)).toEqual(job);
    expect(requestsFor(await api.job(fallback))).toEqual([]);
    expect(typesOf(fallback).at(-1)).toBe('relay.finalized');
    expect(rig.lines().filter((line) => line.includes('xReserve API'))).toEqual([]);
  });

  test("gives each deposit of a transaction or a block its own attestation, within Circle's rate", async () => {
    const { world, api, circle } = rig;
    const theirs = [fabricate(), fabricate({ forward: { remoteDomain: UNREGISTERED_REMOTE_DOMAIN } }), fabricate()];
    await world.outsider.callRouterForAll(theirs);
    await world.ethereum.setAutomine(false);
    const ours = Array.from({ length: 10 }, () => fabricate());
    await Promise.all([...theirs, ...ours].map((burn) => api.post(burn)));
    await expect.poll(() => world.ethereum.pendingCount()).toBe(ours.length);
    await world.ethereum.mine();
    await world.ethereum.setAutomine(true);
    for (const burn of [...theirs, ...ours]) await api.reaches(burn, 'confirmed');
    await world.ethereum.finalize();
    for (const burn of [theirs[0], theirs[2], ...ours]) await expectAttested(burn);
    expect(await transferOf(theirs[1])).toMatchObject({ outcome: 'fallback', remoteAttestation: null });
    expect(circle.refused).toBe(0);
  });

  test('outlasts errors and false answers from Circle', async () => {
    const { world, api, circle } = rig;
    const burn = fabricate();
    const job = await api.relay(burn);
    const tampered = async () => {
      const [real] = await circle.attestationsOf(job.ethTxHash);
      const others = [{ ...real, payload: `${real.payload}00` }, { ...real, payload: '0x5a2e0acd' }, 7];
      return { status: 200, body: { attestations: others } };
    };
    const replies = [
      () => ({ status: 500, body: { message: 'Internal error' } }),
      () => ({ status: 429, headers: { 'retry-after': '1' }, body: {} }),
      () => ({ status: 200, body: { attestations: 'none' } }),
      tampered,
    ];
    circle.override = () => replies.shift()?.();
    await world.ethereum.finalize();
    await expectAttested(burn);
    expect(requestsFor(job)).toHaveLength(5);
    expect(rig.lines().filter((line) => line.startsWith('The xReserve API gave no answer'))).toHaveLength(3);
    expect(await api.job(burn)).toEqual(job);
  });

  test('is not followed when IRIS_API_URL is set and XRESERVE_API_URL is not', async () => {
    await rig.service.kill('SIGTERM');
    const { api } = await rig.startWith({});
    const asked = rig.circle.requests.length;
    const burn = fabricate();
    const { ethTxHash } = await api.relay(burn);
    await rig.world.ethereum.finalize();
    await expect.poll(() => typesOf(burn)).toContain('relay.finalized');
    expect((await api.progress(burn)).transfers).toMatchObject([
      { destinationTxHash: ethTxHash, remoteAttestation: null },
    ]);
    // Circle's own host cannot be watched from here, so the test shows that nothing is due to be asked of any host.
    expect(await sql(rig.databaseUrl, 'SELECT id FROM cctp_transfer WHERE remote_due_at IS NOT NULL')).toEqual([]);
    expect(rig.circle.requests).toHaveLength(asked);
  });
});
