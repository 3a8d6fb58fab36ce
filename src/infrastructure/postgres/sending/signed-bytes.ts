import type { EntityManager } from 'typeorm';
import type { Prunable } from '../../../application/prune.js';
import { rows, toDate } from '../sql.js';

/** Of final nonces, which are never sent again. Each attempt keeps its hash, fees and time. */
export const signedBytes = (db: EntityManager): Prunable => ({
  what: 'signed transactions',
  async prune(before, limit) {
    const pruned = await rows(
      db,
      `UPDATE sender_attempt SET raw = '0x' WHERE (chain_id, address, nonce, position) IN (
         SELECT chain_id, address, nonce, position FROM sender_attempt a JOIN sender_slot s USING (chain_id, address, nonce)
         WHERE a.raw <> '0x' AND a.signed_at < $1 AND s.stage = 'final' LIMIT $2
       ) RETURNING 1`,
      [toDate(before), limit],
    );
    return pruned.length;
  },
});
