import type { EntityManager } from 'typeorm';
import type { NextPass } from '../../../application/runtime.js';
import { rows } from '../sql.js';

interface OpenGap {
  chainId: number;
  fromBlock: number;
  toBlock: number;
}

/** Lists the gaps in the mailboxes' nonces that no unread block explains. */
export function openNonceGaps(db: EntityManager): Promise<OpenGap[]> {
  const sql = `SELECT chain_id::float8 AS "chainId", from_block::float8 AS "fromBlock", to_block::float8 AS "toBlock"
     FROM hyperlane.nonce_gap WHERE is_read ORDER BY from_block`;
  return rows(db, sql);
}

const PAGE = 50_000;
const KEY = 'chain_id, mailbox, from_nonce, to_nonce, from_block, to_block';

/** A page may end inside a block and so note a false jump, which the view `nonce_gap` leaves out. */
const NOTE_JUMPS = `
  WITH page AS (
    SELECT address, nonce, block_number FROM hyperlane_raw.dispatch WHERE chain_id = $1 AND block_number >= $2
    ORDER BY block_number LIMIT ${PAGE}),
  noted AS (
    INSERT INTO hyperlane_raw.nonce_jump SELECT $1, * FROM (
      SELECT address, lag(nonce) OVER earlier AS from_nonce, nonce, lag(block_number) OVER earlier AS from_block, block_number
      FROM page WINDOW earlier AS (PARTITION BY address ORDER BY nonce)) pairs
    WHERE nonce > from_nonce + 1 AND from_block <= block_number ON CONFLICT DO NOTHING)
  SELECT max(block_number)::float8 AS block FROM page HAVING count(*) = ${PAGE}`;

const FORGET_CLOSED = `DELETE FROM hyperlane_raw.nonce_jump WHERE (${KEY}) NOT IN (SELECT ${KEY} FROM hyperlane.nonce_gap)`;

/**
 * Keeps the list of nonce jumps true. The follower notes each one that it meets, but version 0.1.0 did not, so after a
 * start this goes once through the stored dispatches, a page in each pass. Later passes forget the jumps that have closed.
 */
export class TendNonceGaps {
  private readonly unchecked: { chainId: number; block: number }[];

  constructor(
    private readonly db: EntityManager,
    chainIds: number[],
  ) {
    this.unchecked = chainIds.map((chainId) => ({ chainId, block: 0 }));
  }

  async run(): Promise<NextPass> {
    const [place] = this.unchecked;
    if (!place) {
      await this.db.query(FORGET_CLOSED);
      return null;
    }
    const [end] = await rows<{ block: number }>(this.db, NOTE_JUMPS, [place.chainId, place.block]);
    if (end) place.block = Math.max(end.block, place.block + 1);
    else this.unchecked.shift();
    return 0;
  }
}
