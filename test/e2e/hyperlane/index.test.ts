import { describe, expect, test } from 'vitest';
import { startFollowing, startHyperlaneChain } from '../../support/chains.js';

const STATES = `SELECT '0x' || encode(msg_id, 'hex') AS id, is_delivered FROM hyperlane.message_view ORDER BY nonce`;

describe('the Hyperlane index', () => {
  test('has history and the tip, and keeps a delivery that a reorg takes back', async () => {
    const [a, b] = await Promise.all([startHyperlaneChain(1001), startHyperlaneChain(1002)]);
    const old = await a.dispatch(b.domain);
    await a.anvil.mine(300);
    const { query, api } = await startFollowing({ chains: { a: a.entry, b: b.entry } });
    const fresh = await a.dispatch(b.domain);
    await b.deliver(fresh);
    await expect
      .poll(() => query(STATES))
      .toEqual([
        { id: old.id, is_delivered: false },
        { id: fresh.id, is_delivered: true },
      ]);

    await b.anvil.reorg(1);
    await expect.poll(() => query(STATES)).toMatchObject([{ is_delivered: false }, { is_delivered: false }]);
    expect(await query('SELECT before_state, after_state FROM hyperlane_raw.reorg_affected_message')).toMatchObject([
      {
        before_state: { is_delivered: true, destination_domain: 'b' },
        after_state: { is_delivered: false, num_payments: 1 },
      },
    ]);
    expect((await api.request('/reorgs')).body.items).toMatchObject([
      { chainId: 1002, depth: 1, reason: 'hash_mismatch' },
    ]);
    expect((await api.request('/chains')).body.items).toMatchObject([
      { name: 'a', status: 'following', lagBlocks: 0 },
      { name: 'b' },
    ]);
  });
});
