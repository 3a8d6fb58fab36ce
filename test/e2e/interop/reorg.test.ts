import { describe, expect, test } from 'vitest';
import { calls } from '../../support/interop-contracts.js';
import { forSuite } from '../../support/lifetime.js';
import { startPair, startRelayer } from './support.js';

const RELAYED = 'xrelay_interop_relays_total{result="relayed"}';
const start = (env) => startRelayer([a, b], { sponsored: 'all' }, { FEE_BUMP_AFTER_MS: '200', ...env });

let a, b, relayer;
forSuite(async () => {
  [a, b] = await startPair();
  // With a depth, a sender's own view of the source rests on a head that it may have read long ago.
  a.entry.finality = 64;
  relayer = await start();
});

let tag = 0;
/** A reorg frees a nonce, so only its data keeps a message apart from the one that is gone. */
const send = () => a.send(902, calls.ping(++tag));
const noOps = () => b.proxy.transactions.filter(({ data }) => data === '0x');

async function signedButUnmined() {
  const sent = await send();
  await expect.poll(() => b.offersOf(sent)).not.toEqual([]);
  return sent;
}

async function queued() {
  await relayer.admin.post('pause');
  const sent = await send();
  await relayer.isQueued(sent);
  return sent;
}

describe('when the source block is reorged out', () => {
  test('a queued relay is never sent, and the same message on the new branch goes under its new identifier', async () => {
    const sent = await queued();
    await a.anvil.reorg();
    await relayer.admin.post('resume');
    await relayer.reaches(sent, { status: 'orphaned', emissions: [] });
    await b.idle();
    expect(b.offersOf(sent)).toEqual([]);

    const again = await a.send(902, sent.data);
    expect(again.hash).toBe(sent.hash);
    await relayer.reaches(sent, 'relayed');
    const named = b.offersOf(sent).map(({ data }) => b.messenger.abi.parseTransaction({ data }).args.id.blockNumber);
    expect(new Set(named)).toEqual(new Set([BigInt(again.id.blockNumber)]));
  });

  test('a no-op takes the nonce of a signed relay', async () => {
    const spent = await b.spent();
    const held = b.swallow();
    const sent = await signedButUnmined();
    await a.anvil.reorg();
    const [{ from, nonce }] = b.offersOf(sent);
    await expect.poll(noOps).toContainEqual(expect.objectContaining({ from, nonce }));
    held.clear();

    await expect.poll(b.spent).toBe(spent + 1);
    await relayer.reaches(sent, 'orphaned');
    expect(await b.isRelayed(sent)).toBe(false);
  });
});

describe('when the destination drops a relay', () => {
  test('ours goes out again at the same nonce', async () => {
    const sent = await send();
    await relayer.reaches(sent, { relay: { costWei: expect.any(String) }, attempts: [{ result: 'succeeded' }] });
    const spent = await b.spent();
    const counted = await relayer.metric(RELAYED);
    const held = b.swallow();
    await b.anvil.reorg();
    await relayer.reaches(sent, { status: 'submitted', relay: null });
    held.clear();

    await relayer.reaches(sent, { status: 'relayed', attempts: [{ result: 'succeeded' }] });
    expect([await b.timesRelayed(sent), await b.spent()]).toEqual([1, spent]);
    expect(await relayer.metric(RELAYED)).toBe(counted);
  });

  test("someone else's is made up for", async () => {
    const sent = await queued();
    await b.relay(sent);
    await relayer.reaches(sent, { relay: { by: 'other', txHash: expect.any(String) } });
    await relayer.admin.post('resume');
    await b.anvil.reorg();

    await relayer.reaches(sent, { status: 'relayed', relay: { by: 'us' } });
    expect(await b.timesRelayed(sent)).toBe(1);
  });
});

describe('a stuck wallet', () => {
  test('takes no new work until it clears', async () => {
    const held = b.swallow();
    const stuck = [];
    for (let wallet = 0; wallet < 2; wallet++) {
      const sent = await signedButUnmined();
      await b.anvil.mine();
      await expect.poll(() => new Set(b.offersOf(sent).map(({ hash }) => hash)).size).toBeGreaterThan(1);
      stuck.push(sent);
    }
    expect(b.offersOf(stuck[0])[0].from).not.toBe(b.offersOf(stuck[1])[0].from);
    const waiting = await send();
    await relayer.isQueued(waiting);
    const offers = b.proxy.count('eth_sendRawTransaction');
    await expect.poll(() => b.proxy.count('eth_sendRawTransaction')).toBeGreaterThan(offers + 3);
    expect(b.offersOf(waiting)).toEqual([]);

    held.clear();
    for (const sent of [...stuck, waiting]) await expect.poll(() => b.timesRelayed(sent)).toBe(1);
  });

  test("is freed by a no-op when its message's source has died", async () => {
    const spent = await b.spent();
    const held = b.swallow();
    const sent = await signedButUnmined();
    const [{ from, nonce }] = b.offersOf(sent);
    await a.proxy.down();
    // A bump may still go out on an earlier answer, and the no-op then needs another block.
    await expect
      .poll(() => b.anvil.mine().then(noOps), { interval: 300 })
      .toContainEqual(expect.objectContaining({ from, nonce }));
    held.clear();
    await expect.poll(b.spent).toBe(spent + 1);

    // Only a final no-op shows that the first try can no longer be mined.
    await b.anvil.finalize();
    await a.proxy.up();
    await expect.poll(() => b.timesRelayed(sent)).toBe(1);
  });
});

test('after a source reorg while the service was stopped, neither a signed nor a queued relay is sent', async () => {
  const spent = await b.spent();
  const held = b.swallow();
  const stale = [await signedButUnmined(), await queued()];
  await relayer.service.stop();
  held.clear();
  b.proxy.clearRecords();
  await a.anvil.reorg(2);
  const fresh = await send();

  // At first the source cannot say whether the blocks stand.
  await a.proxy.down();
  const { admin, reaches } = await start({ DATABASE_URL: relayer.databaseUrl });
  await admin.post('resume');
  await reaches(stale[1], { waitingFor: { code: 'node_unavailable' } });
  await a.proxy.up();

  for (const sent of stale) await reaches(sent, 'orphaned');
  await reaches(fresh, 'relayed');
  await expect.poll(b.spent).toBe(spent + 2);
  expect(stale.flatMap(b.offersOf)).toEqual([]);
});
