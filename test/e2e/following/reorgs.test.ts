import pg from 'pg';
import { describe, expect, onTestFinished, test } from 'vitest';
import { ADMIN_TOKEN, adminOf, scrape } from '../../support/admin.js';
import { startFollowing } from '../../support/chains.js';
import { forSuite } from '../../support/lifetime.js';
import { afterMore } from '../../support/rig.js';
import {
  bury,
  expectIndexed,
  fileOf,
  indexedEvents,
  messageRows,
  reachesHead,
  reorgsOf,
  startChains,
  statusOf,
  TOPICS,
  unseen,
} from './support.js';

const HISTORY = `SELECT status, reorg_event_id IS NOT NULL AS orphaned FROM hyperlane.message_status_history
  WHERE msg_id = decode($1, 'hex') ORDER BY 1, 2`;
const EMITTER = `0x${'42'.repeat(20)}`;
const labelsOf = (name, { chainId }) => `{chain_id="${chainId}",chain="${name}"}`;

/** A gas payment's topic, with nothing after it. */
const emitJunk = ({ anvil, contracts }) => anvil.transact({ from: contracts.process('0x').from, to: EMITTER });

describe('a running follower', () => {
  const rig = forSuite(async () => {
    const chains = await startChains({
      a: (chain) => chain.dispatch(1002).then(() => ({})),
      b: () => ({}),
      async deep(chain) {
        await chain.dispatch(1001);
        chain.entry.finality = 3;
      },
      async junk(chain) {
        await chain.anvil.rpc('anvil_setCode', EMITTER, `0x7f${TOPICS.gas_payment.slice(2)}5f5fa100`);
        await emitJunk(chain);
        const old = await chain.dispatch(1001);
        await bury(chain);
        chain.entry.hyperlane.interchainGasPaymaster = EMITTER;
        return { old };
      },
      announced(chain) {
        chain.entry.rpc.push(chain.anvil.url.replace('http', 'ws'));
        // No poll comes within the test, so only an announcement can start a pass.
        chain.entry.pollIntervalMs = 3_600_000;
      },
    });
    return { ...chains, ...(await startFollowing(fileOf(chains), { ADMIN_TOKEN })) };
  });
  const historyOf = ({ id }) => rig.query(HISTORY, [id.slice(2)]);

  test('mends a reorg that takes only the last block of a batch, and keeps what it took', async () => {
    const { a } = rig;
    await expectIndexed(rig, a);
    const [kept, lost] = await unseen(a, async () => [await a.dispatch(1002), await a.dispatch(1002)]);
    await expectIndexed(rig, a);
    await unseen(a, () => a.anvil.reorg(1).then(() => a.anvil.mine(2)));
    await expectIndexed(rig, a);
    expect(await reorgsOf(rig.api, a)).toMatchObject([
      { depth: 1, fromBlock: Number(lost.receipt.blockNumber), reason: 'parent_mismatch' },
    ]);
    expect(await messageRows(rig.query, kept)).toHaveLength(1);
    expect(await messageRows(rig.query, lost)).toEqual([]);
    expect(await historyOf(lost)).toEqual([
      { status: 'dispatched', orphaned: true },
      { status: 'gas_paid', orphaned: true },
    ]);
  });

  test('mends a reorg that keeps the height, and tells listeners and metrics', async () => {
    const { a, b } = rig;
    const listener = new pg.Client({ connectionString: rig.databaseUrl });
    await listener.connect();
    onTestFinished(() => listener.end());
    const heard = [];
    listener.on('notification', ({ channel, payload }) => heard.push({ channel, ...JSON.parse(payload) }));
    await listener.query('LISTEN hyperlane_projection_updated; LISTEN hyperlane_reorg');

    const message = await a.dispatch(b.domain, '0x02');
    const block = Number((await b.deliver(message)).blockNumber);
    await expect.poll(() => messageRows(rig.query, message)).toMatchObject([{ is_delivered: true }]);
    await b.anvil.reorg(1);
    await expect.poll(() => messageRows(rig.query, message)).toMatchObject([{ is_delivered: false }]);
    expect(await historyOf(message)).toContainEqual({ status: 'delivered', orphaned: true });

    const [reorg] = await reorgsOf(rig.api, b);
    expect(reorg).toMatchObject({ depth: 1, reason: 'hash_mismatch' });
    const updated = { channel: 'hyperlane_projection_updated', toBlock: block, messages: 1 };
    await expect
      .poll(() => heard.filter(({ chainId }) => chainId === b.chainId))
      .toMatchObject([updated, { channel: 'hyperlane_reorg', reorgEventId: reorg.id, fromBlock: block }, updated]);
    const labels = labelsOf('b', b);
    await expect
      .poll(() => scrape(rig.service.url))
      .toMatchObject({
        [`indexer_reorg_events_total${labels}`]: 1,
        [`indexer_reorg_recovery_seconds_count${labels}`]: 1,
        [`indexer_tip_lag_blocks${labels}`]: 0,
        [`indexer_projection_lag_seconds${labels}`]: expect.any(Number),
      });
  });

  test('dates a reorg from the pass that first saw it, and not from the one that mended it', async () => {
    const { a } = rig;
    await a.dispatch(1002, '0x08');
    await expectIndexed(rig, a);
    const method = ['eth_getLogs', 'eth_getBlockReceipts'];
    const fault = await unseen(a, async () => {
      await a.anvil.reorg(1);
      await a.dispatch(1002, '0x09');
      return a.proxy.inject({ method, answer: 'reset' });
    });
    await fault.hit;
    const firstFailure = Date.now();
    await afterMore(5, () => fault.hits);
    fault.clear();
    await expectIndexed(rig, a);
    const [newest] = await reorgsOf(rig.api, a);
    expect(newest.fromBlock).toBe((await a.anvil.blockNumber()) - 1);
    expect(Date.parse(newest.detectedAt)).toBeLessThanOrEqual(firstFailure);
  });

  test('makes one row of a delivery that is indexed before its dispatch', async () => {
    const { a, b } = rig;
    const message = await unseen(a, async () => {
      const dispatched = await a.dispatch(b.domain, '0x03');
      await b.deliver(dispatched);
      await expectIndexed(rig, b);
      expect(await messageRows(rig.query, dispatched)).toEqual([]);
      return dispatched;
    });
    await expect.poll(() => messageRows(rig.query, message)).toMatchObject([{ is_delivered: true, num_payments: '1' }]);
  });

  test('makes one row of a dispatch and a delivery whose transactions overlap', async () => {
    const { a, b } = rig;
    await Promise.all([reachesHead(rig, a), reachesHead(rig, b)]);
    const blocker = new pg.Client({ connectionString: rig.databaseUrl });
    await blocker.connect();
    onTestFinished(() => blocker.end());
    const WAITING = `SELECT FROM pg_stat_activity WHERE datname = current_database() AND wait_event_type = 'Lock'`;
    // Coverage is written last, so neither commits until both have stored their events.
    await blocker.query(`BEGIN; SELECT FROM chain_coverage WHERE chain_id IN (${a.chainId}, ${b.chainId}) FOR UPDATE`);
    const message = await a.dispatch(b.domain, '0x04');
    await b.deliver(message);
    await expect.poll(() => rig.query(WAITING)).toHaveLength(2);
    await blocker.query('COMMIT');
    await expect.poll(() => messageRows(rig.query, message)).toMatchObject([{ is_delivered: true }]);
  });

  test('halts one chain at a reorg below finality, loses nothing, and resumes after a rewind', async () => {
    const { a, deep } = rig;
    const rewind = (toBlock, chainId = deep.chainId) => adminOf(rig.api).post(`chains/${chainId}/rewind`, { toBlock });
    await reachesHead(rig, deep);
    const toBlock = await deep.anvil.blockNumber();
    const lost = await deep.dispatch(1001, '0x05');
    await deep.anvil.mine(6);
    await expectIndexed(rig, deep);
    expect((await rewind(toBlock)).status).toBe(409);
    const before = await indexedEvents(rig.query, deep);

    await deep.anvil.reorg(7);
    await deep.dispatch(1001, '0x06');
    await expect.poll(() => statusOf(rig.api, deep)).toMatchObject({ status: 'halted' });
    await a.dispatch(1002, '0x07');
    await expectIndexed(rig, a);
    expect(await indexedEvents(rig.query, deep)).toEqual(before);
    expect(await scrape(rig.service.url)).toMatchObject({
      [`xrelay_chain_halted${labelsOf('deep', deep)}`]: 1,
      [`xrelay_chain_halted${labelsOf('a', a)}`]: 0,
    });
    await expect
      .poll(() => scrape(rig.service.url))
      .toMatchObject({ [`indexer_tip_lag_blocks${labelsOf('deep', deep)}`]: 1 });

    expect((await rewind(toBlock + 6)).status).toBe(409);
    expect((await rewind(toBlock, 5)).status).toBe(404);
    // Too high, which the hashes that are kept show.
    expect((await rewind(toBlock + 1)).status).toBe(202);
    await expectIndexed(rig, deep);
    expect(await reorgsOf(rig.api, deep)).toMatchObject([{ reason: 'operator_rewind', depth: 7 }]);
    expect(await historyOf(lost)).toContainEqual({ status: 'dispatched', orphaned: true });
  });

  test('stores and counts a log that it cannot decode, and goes on', async () => {
    const { junk } = rig;
    await reachesHead(rig, junk);
    const { transactionHash } = await emitJunk(junk);
    const later = await junk.dispatch(1001);
    await expect.poll(() => messageRows(rig.query, later)).toHaveLength(1);
    expect(await rig.query('SELECT tx_hash, log FROM chain_undecodable_log ORDER BY block_number')).toMatchObject([
      { log: { topics: [TOPICS.gas_payment] } },
      { tx_hash: transactionHash, log: { address: EMITTER, data: '0x' } },
    ]);
    expect(await scrape(rig.service.url)).toMatchObject({
      [`xrelay_undecodable_logs_total${labelsOf('junk', junk)}`]: 2,
    });
  });

  test('keeps every log of a dispatching transaction, even of a contract that it does not follow', async () => {
    const { junk } = rig;
    const sql = `SELECT '0x' || encode(address, 'hex') AS address, '0x' || encode(topic0, 'hex') AS topic, '0x' || encode(data, 'hex') AS data
      FROM hyperlane_raw.dispatch_tx_log WHERE tx_hash = decode($1, 'hex') ORDER BY log_position`;
    for (const { receipt } of [junk.old, await junk.dispatch(1001)]) {
      expect(receipt.logs).toHaveLength(4);
      await expect
        .poll(() => rig.query(sql, [receipt.transactionHash.slice(2)]))
        .toEqual(receipt.logs.map(({ address, topics: [topic], data }) => ({ address, topic, data })));
    }
  });

  test('hears of new blocks from a WebSocket URL', async () => {
    const { announced } = rig;
    await reachesHead(rig, announced);
    for (const body of ['0x01', '0x02']) {
      await announced.dispatch(1001, body);
      await expectIndexed(rig, announced);
    }
  });
});
