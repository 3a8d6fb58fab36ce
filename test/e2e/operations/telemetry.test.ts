import { describe, expect, test } from 'vitest';
import { SOURCE } from '#dist/sandbox/addresses.js';
import { scrape } from '../../support/admin.js';
import { configFile } from '../../support/chains.js';
import { startCollector } from '../../support/collector.js';
import { sql } from '../../support/database.js';
import { startReceiver } from '../../support/push.js';
import { afterMore, createRig, startRig } from '../../support/rig.js';

describe('tracing', () => {
  test("follows a relay in the caller's trace across a restart, with no secret and no idle span", async () => {
    const collector = await startCollector();
    const { world, proxy, start, databaseUrl } = await createRig();
    const env = { ...collector.env, ETHEREUM_RPC_URL: `${proxy.url}/v2/k3y-0f-the-provider` };
    const [traceId, callerSpan] = ['4bf92f3577b34da6a3ce929d0e0e4736', '00f067aa0ba902b7'];
    const burn = world.fabricate();
    burn.entry.pending = true;
    const first = await start(env);
    const headers = { 'content-type': 'application/json', traceparent: `00-${traceId}-${callerSpan}-01` };
    await first.api.request('/relay', {
      method: 'POST',
      headers,
      body: JSON.stringify({ sourceDomain: 6, txHash: burn.txHash }),
    });
    await afterMore(2, () => world.iris.requests.length);
    await first.service.stop();

    burn.entry.pending = false;
    proxy.inject({
      method: 'eth_estimateGas',
      times: 2,
      answer: { error: { code: -32000, message: 'bad key k3y-0f-the-provider' } },
    });
    const second = await start(env);
    await expect.poll(second.lines).toContain(`Relay confirmed: ${burn.txHash} → forwarded`);
    await afterMore(10, () => proxy.count('eth_getBlockByNumber'));
    await second.service.stop();

    const spans = collector.spans();
    expect(new Set(spans.map((span) => span.traceId))).toEqual(new Set([traceId]));
    const post = spans.find(({ name }) => name === 'POST /relay');
    expect(post.parentSpanId).toBe(callerSpan);
    const steps = spans.filter((span) => span !== post);
    expect(steps.map(({ name }) => name)).toEqual(
      expect.arrayContaining(['relay.poll', 'relay.attest', 'relay.submit', 'relay.confirm']),
    );
    expect(steps.map(({ name }) => name)).toEqual(
      expect.arrayContaining([
        'GET /v2/messages/{id}',
        'INSERT cctp_job',
        'eth_simulateV1',
        'relay.sign',
        'eth_sendRawTransaction',
      ]),
    );
    expect(steps.filter(({ name, status }) => name === 'eth_estimateGas' && status.code === 2)).toHaveLength(2);
    const confirmedAt = BigInt(spans.find(({ name }) => name === 'relay.confirm').endTimeUnixNano);
    expect(spans.filter((span) => BigInt(span.startTimeUnixNano) > confirmedAt + 10n ** 9n)).toEqual([]);
    expect(collector.resources()[0].resource.attributes).toContainEqual({
      key: 'service.name',
      value: { stringValue: 'xrelay' },
    });
    expect(new Set(collector.requests.map(({ path }) => path))).toEqual(new Set(['/v1/traces']));

    const traced = second.service.logs.filter(({ msg }) => msg.includes(burn.txHash));
    expect(new Set(traced.map((line) => line.trace_id))).toEqual(new Set([traceId]));
    const exported = collector.requests.map(({ body }) => body).join();
    for (const secret of ['k3y-0f', world.relayer.privateKey.slice(2), new URL(databaseUrl).password, proxy.url])
      expect(exported).not.toContain(secret);
    expect(exported).not.toMatch(/[0-9a-f]{100}/);
  });

  test('gives a discovered burn one trace, which a later post and its webhooks name', async () => {
    const [collector, receiver] = await Promise.all([startCollector(), startReceiver()]);
    const { world, start } = await createRig();
    const base = { chainId: SOURCE.chainId, rpc: [(await world.source()).url], pollIntervalMs: 50, cctp: {} };
    const { api, service } = await start({
      ...collector.env,
      ...receiver.env,
      CONFIG_FILE: await configFile({ chains: { base } }),
    });
    await expect.poll(async () => (await api.request('/chains')).body.items[0].indexedTipHash).toBeTruthy();
    const burn = await world.burn();
    await api.reaches(burn, 'confirmed');
    await api.post(burn);
    await expect.poll(() => receiver.taken.at(-1)?.type).toBe('relay.confirmed');
    await service.stop();

    const spans = collector.spans();
    const named = (name) => spans.filter((span) => span.name === name);
    const [{ traceId }] = named('relay.discover');
    const ofRelay = spans.filter(({ name }) => name.startsWith('relay.'));
    expect(new Set(ofRelay.map((span) => span.traceId))).toEqual(new Set([traceId]));
    expect(named('POST /relay')).toMatchObject([{ links: [{ traceId }] }]);
    expect(receiver.taken.map(({ traceparent }) => traceparent.split('-')[1])).toEqual(
      receiver.taken.map(() => traceId),
    );
    expect(named('relay.broadcast')[0].attributes).toEqual(
      expect.arrayContaining([
        { key: 'xrelay.wallet', value: { stringValue: world.relayer.address } },
        { key: 'xrelay.nonce', value: { intValue: 0 } },
      ]),
    );
  });

  test('relays and exits cleanly though the collector never answers', async () => {
    const collector = await startCollector({ hangs: true });
    const { world, api, service } = await startRig({
      ...collector.env,
      OTEL_EXPORTER_OTLP_TIMEOUT: '600000',
      OTEL_BSP_EXPORT_TIMEOUT: '600000',
    });
    await api.counts();
    await expect.poll(() => collector.requests.length).toBeGreaterThan(0);
    await api.relay(world.fabricate());
    expect(await service.stop()).toBe(0);
  });
});

describe('metrics and probes', () => {
  test('count what happened on chain, and name what waits', async () => {
    const { world, api, sent } = await startRig({ MIN_AMOUNT: '1000', FEE_BUMP_AFTER_MS: '1' });
    await api.relay(world.fabricate());
    await api.relay(world.fabricate({ hookData: '0x' }));
    const paid = (await sent()).reduce((wei, { gasUsed, effectiveGasPrice }) => wei + gasUsed * effectiveGasPrice, 0n);
    await world.ethereum.setAutomine(false);
    const [dust, stuck] = [world.fabricate({ amount: 1n }), world.fabricate()];
    for (const burn of [dust, stuck]) await api.post(burn);

    const wallet = `{chain_id="1",wallet="${world.relayer.address}",pool="cctp"}`;
    await expect
      .poll(() => scrape(api.url))
      .toMatchObject({
        'xrelay_jobs{status="confirmed"}': 2,
        'xrelay_jobs{status="failed"}': 0,
        'xrelay_relays_total{outcome="forwarded"}': 1,
        'xrelay_relays_total{outcome="operator_routed"}': 1,
        'xrelay_relays_total{outcome="fallback"}': 0,
        'xrelay_stage_duration_seconds_count{stage="attestation"}': 4,
        'xrelay_stage_duration_seconds_count{stage="submission"}': 3,
        'xrelay_stage_duration_seconds_count{stage="confirmation"}': 2,
        'xrelay_waiting_jobs{reason="below_minimum"}': 1,
        'xrelay_waiting_jobs{reason="mining"}': 1,
        'xrelay_oldest_wait_seconds{reason="funds"}': 0,
        'xrelay_iris_requests_total{result="ok"}': 4,
        'xrelay_gas_spent_eth_total{chain_id="1"}': expect.closeTo(Number(paid) / 1e18, 12),
        [`xrelay_wallet_balance_eth${wallet}`]: expect.closeTo(100 - Number(paid) / 1e18, 9),
        [`xrelay_wallet_in_flight_nonces${wallet}`]: 1,
        [`xrelay_wallet_stuck_nonces${wallet}`]: 1,
        xrelay_webhook_backlog: 0,
      });
    expect((await scrape(api.url))['xrelay_oldest_wait_seconds{reason="below_minimum"}']).toBeGreaterThan(0);
    await world.ethereum.reorg(1);
    await expect.poll(() => scrape(api.url)).toMatchObject({ 'xrelay_sender_reorgs_total{chain_id="1"}': 1 });
    await world.ethereum.setAutomine(true);
    await expect.poll(async () => (await world.ethereum.mine(), api.counts())).toMatchObject({ confirmed: 3 });
    await expect
      .poll(() => scrape(api.url))
      .toMatchObject({
        'xrelay_relays_total{outcome="forwarded"}': 2,
        'xrelay_relays_total{outcome="operator_routed"}': 1,
      });
  });

  test('stay up without the node and Iris, and say which part is down', async () => {
    const { world, api, proxy, databaseUrl } = await startRig();
    const probes = () =>
      Promise.all(['live', 'ready'].map(async (probe) => (await api.request(`/health/${probe}`)).status));
    await Promise.all([proxy.down(), world.iris.stop()]);
    await api.post(world.fabricate());
    await expect
      .poll(() => scrape(api.url))
      .toMatchObject({
        'xrelay_node_up{chain_id="1"}': 0,
        xrelay_database_up: 1,
        'xrelay_waiting_jobs{reason="iris_unavailable"}': 1,
      });
    expect(await probes()).toEqual([200, 200]);

    const name = new URL(databaseUrl).pathname.slice(1);
    const server = new URL('/postgres', databaseUrl).href;
    await sql(server, `ALTER DATABASE ${name} ALLOW_CONNECTIONS false`);
    await sql(server, 'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE datname = $1', [name]);
    await expect.poll(probes).toEqual([200, 503]);
    const samples = await scrape(api.url);
    expect(samples.xrelay_database_up).toBe(0);
    expect(Object.keys(samples).filter((sample) => /^xrelay_(jobs|webhook_backlog)/.test(sample))).toEqual([]);
  });
});
