import { solidityPackedKeccak256 } from 'ethers';
import { expect, test } from 'vitest';
import { ACCOUNTS } from '../../sandbox/addresses.js';
import { startShop } from './ledger-rig.js';

const [WAVES, PER_WAVE] = [4, 50];
/** Every event of this order is acknowledged and then lost, so only reconciling can credit it. */
const LOST = 'order 7';
const FEE = 100n;

/** This network delivers each event twice at once, and loses the first answer to each `relay.finalized`. */
function unreliableNetwork() {
  const latest = new Map();
  const types = new Set();
  const finalizedOnce = new Set();
  const statuses = { genuine: new Set(), forged: new Set() };
  const hooks = { onFinalized: () => undefined };
  async function carry(event, deliver) {
    const { type, reference, sequence, transfers } = event;
    if (type === 'relay.confirmed') {
      const forged = { ...event, transfers: transfers.map((transfer) => ({ ...transfer, finalized: true })) };
      statuses.forged.add(await deliver(JSON.stringify({ ...forged, type: 'relay.finalized' })));
    }
    if (reference !== LOST)
      for (const status of await Promise.all([deliver(), deliver()])) statuses.genuine.add(status);
    types.add(type);
    if (sequence >= (latest.get(reference)?.sequence ?? 0)) latest.set(reference, event);
    if (type !== 'relay.finalized' || finalizedOnce.has(reference)) return 204;
    finalizedOnce.add(reference);
    hooks.onFinalized();
    return 503;
  }
  return { carry, latest, types, statuses, hooks };
}

test('the ledger of docs/backend.md credits each of 200 transfers once, and only when it is final', async () => {
  const network = unreliableNetwork();
  const { world, chain, ledger, replicas, killOlderReplica } = await startShop(network.carry);
  const { anvil } = chain;
  // Blocks come only when the test mines them, so it knows what is final, and no reorg meets a block in the making.
  await anvil.setAutomine(false);

  const orders = [];
  /** Makes an order and its burns, which are in one transaction. Any `wrong` fields make them miss the order. */
  function order({ count = 1, wrong = undefined } = {}) {
    const [id, amount] = [`order ${orders.length}`, 1_000_000n + BigInt(orders.length)];
    const fields = { amount, maxFee: FEE, feeExecuted: FEE, messageSender: ACCOUNTS.user, publish: false, ...wrong };
    const burns = Array.from({ length: count }, () => chain.fabricate('mint', fields));
    const [{ sourceDomain, txHash }] = burns;
    const entries = burns.map(({ entry }) => entry);
    world.iris.publish(sourceDomain, txHash, entries);
    const nonces = burns.map(({ nonce }) => nonce);
    orders.push({ id, payer: ACCOUNTS.user, amount: String(amount), sourceDomain, txHash, nonces, isPaid: !wrong });
    return orders.at(-1);
  }

  /** Gives the credits that the chain justifies now: those of the paid orders' mints in final blocks. */
  async function due() {
    const final = Number((await anvil.rpc('eth_getBlockByNumber', 'finalized', false)).number);
    const arrivals = (await chain.arrivals()).filter(({ blockNumber }) => blockNumber <= final);
    const credits = arrivals.flatMap(({ nonce }) => {
      const { id, amount, sourceDomain, isPaid } = orders.find(({ nonces }) => nonces.includes(nonce));
      const transferId = solidityPackedKeccak256(['uint32', 'bytes32'], [sourceDomain, nonce]);
      return isPaid ? { transfer_id: transferId, order_id: id, amount: String(BigInt(amount) - FEE) } : [];
    });
    return credits.sort((a, b) => (a.transfer_id < b.transfer_id ? -1 : 1));
  }
  async function expectCreditsOfWebhooks() {
    const expected = (await due()).filter((credit) => credit.order_id !== LOST);
    await expect.poll(ledger.credits, { interval: 200 }).toEqual(expected);
  }

  /** Mines what the relayer sends, until every burn is on the chain and the ledger has heard that it is confirmed. */
  async function mineUntilConfirmed() {
    async function unconfirmed() {
      if ((await anvil.pendingCount()) > 0) await anvil.mine();
      const arrived = new Set((await chain.arrivals()).map(({ nonce }) => nonce));
      const isConfirmed = ({ id, nonces }) =>
        nonces.every((nonce) => arrived.has(nonce)) && network.latest.get(id)?.data.status === 'confirmed';
      return orders.filter((each) => !isConfirmed(each)).map(({ id }) => id);
    }
    await expect.poll(unconfirmed, { interval: 300 }).toEqual([]);
  }

  const misses = [{ mintRecipient: ACCOUNTS.outsider }, { amount: 999_999n }, { messageSender: ACCOUNTS.outsider }];
  for (let wave = 0; wave < WAVES; wave++) {
    const start = await anvil.blockNumber();
    const placed = [order({ count: 2 }), ...Array.from({ length: PER_WAVE - 2 }, () => order())];
    if (wave === 0) placed.push(...misses.map((wrong) => order({ wrong })));
    // A stranger posts one burn of each wave before the shop does.
    await replicas[0].api.post(placed[1]);
    await ledger.addOrders(placed);
    if (wave === 1) {
      await expect.poll(() => anvil.pendingCount()).toBeGreaterThan(0);
      await killOlderReplica();
    }
    await mineUntilConfirmed();
    await expectCreditsOfWebhooks();

    // The reorg takes this wave's last mints off the chain, after the ledger has heard that they were confirmed.
    const before = (await chain.arrivals()).length;
    network.types.delete('relay.reorged');
    await anvil.reorg(Math.min(3, (await anvil.blockNumber()) - start));
    expect((await chain.arrivals()).length).toBeLessThan(before);
    await expect.poll(() => network.types).toContain('relay.reorged');
    await mineUntilConfirmed();
    await expectCreditsOfWebhooks();

    // A block is final at a depth of 64, so these blocks make the wave before this one final.
    const announced = new Promise((resolve) => (network.hooks.onFinalized = resolve));
    await anvil.mine(40);
    if (wave === 2) await announced.then(killOlderReplica);
    await expectCreditsOfWebhooks();
    // The first wave is confirmed but not final, so the history must not credit it either.
    if (wave === 0) await ledger.reconcile().then(expectCreditsOfWebhooks);
  }

  await anvil.finalize();
  await expectCreditsOfWebhooks();
  await expect.poll(() => network.latest.get(LOST).type).toBe('relay.finalized');
  await ledger.reconcile();
  const credits = await ledger.credits();
  expect(credits).toHaveLength(WAVES * PER_WAVE);
  expect(credits).toEqual(await due());

  // The wallet also holds the two payments that had the wrong amount or the wrong sender.
  const unmatched = 999_999n + BigInt(orders.findLast(({ isPaid }) => !isPaid).amount) - 2n * FEE;
  const total = credits.reduce((sum, { amount }) => sum + BigInt(amount), 0n);
  expect(await chain.balanceOf(ACCOUNTS.payee)).toBe(total + unmatched);
  expect(network.statuses).toEqual({ genuine: new Set([204]), forged: new Set([400]) });
}, 240_000);
