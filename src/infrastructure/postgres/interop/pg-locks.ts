import type { EntityManager } from 'typeorm';
import type { InteropLocks } from '../../../application/interop/ports.js';
import type { Hex } from '../../../domain/hex.js';
import type { GasProvider } from '../../../domain/interop/message.js';
import { rows } from '../sql.js';

/** A conflict locks the existing row, although the false condition leaves it unchanged. */
const lockNames = (where: string) => `
  INSERT INTO interop_lock SELECT DISTINCT name FROM unnest($1::text[]) name WHERE ${where} ORDER BY name
  ON CONFLICT (name) DO UPDATE SET name = excluded.name WHERE false`;

/** Lists the parents and the descendants of the messages in $1, which are all that tracing their lineage touches. */
const KIN = `
  WITH RECURSIVE descendant AS (
    SELECT id FROM interop_message WHERE parent = ANY($1)
    UNION SELECT child.id FROM descendant JOIN interop_message child ON child.parent = descendant.id)
  SELECT id FROM descendant
  UNION SELECT event->>'parent' FROM interop_event
  WHERE message_hash = ANY($1) AND kind = 'sent' AND event->>'parent' IS NOT NULL`;

/** Locks what it can of $1 without waiting, and lists the hashes of which another transaction holds a row. */
const BUSY = `
  WITH m AS MATERIALIZED (SELECT id FROM interop_message WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED),
    r AS MATERIALIZED (SELECT id FROM interop_refund WHERE id = ANY($1) FOR NO KEY UPDATE SKIP LOCKED)
  (SELECT id FROM interop_message WHERE id = ANY($1) EXCEPT SELECT id FROM m)
  UNION (SELECT id FROM interop_refund WHERE id = ANY($1) EXCEPT SELECT id FROM r)`;

/**
 * Every wait follows one order: the names of messages that are not stored yet, the rows of messages, the rows of
 * refunds, and the names of accounts, each sorted. These are row locks, since a batch of history can hold more
 * messages than PostgreSQL has room for advisory locks.
 */
export class PgInteropLocks implements InteropLocks {
  constructor(private readonly db: EntityManager) {}

  async enter(): Promise<void> {
    await this.db.query(`SELECT pg_advisory_xact_lock_shared(hashtext('xrelay interop'))`);
  }

  async messages(hashes: Hex[]): Promise<void> {
    for (const table of ['interop_message', 'interop_refund']) {
      await this.db.query(`SELECT FROM ${table} WHERE id = ANY($1) ORDER BY id FOR NO KEY UPDATE`, [hashes]);
    }
  }

  async forIndexing(hashes: Hex[], sent: Hex[]): Promise<void> {
    if (hashes.length === 0) return;
    if (sent.length === 0) return this.storedOrNot(hashes);
    const wanted = new Set([...hashes, ...(await this.kinOf(sent))]);
    await this.db.query('SAVEPOINT interop_locks');
    for (;;) {
      await this.storedOrNot([...wanted]);
      const newKin = (await this.kinOf(sent)).filter((hash) => !wanted.has(hash));
      if (newKin.length === 0) break;
      // Another chain added a descendant while we waited. Locking it now would break the order, so all start again.
      await this.db.query('ROLLBACK TO SAVEPOINT interop_locks');
      for (const hash of newKin) wanted.add(hash);
    }
    await this.db.query('RELEASE SAVEPOINT interop_locks');
  }

  async freeMessages(hashes: Hex[]): Promise<Set<Hex>> {
    const busy = new Set((await rows<{ id: Hex }>(this.db, BUSY, [hashes])).map(({ id }) => id));
    return new Set(hashes.filter((hash) => !busy.has(hash)));
  }

  async accounts(accounts: GasProvider[]): Promise<void> {
    const names = new Set(accounts.map(({ chainId, provider }) => `tank:${chainId}:${provider}`));
    if (names.size > 0) await this.db.query(lockNames('true'), [[...names]]);
  }

  private async storedOrNot(hashes: Hex[]): Promise<void> {
    await this.db.query(lockNames('NOT EXISTS (SELECT FROM interop_message WHERE id = name)'), [hashes]);
    await this.messages(hashes);
  }

  private async kinOf(hashes: Hex[]): Promise<Hex[]> {
    return (await rows<{ id: Hex }>(this.db, KIN, [hashes])).map(({ id }) => id);
  }
}

/** Removes up to `limit` names that nobody holds, and returns how many. */
export async function pruneLockNames(db: EntityManager, limit: number): Promise<number> {
  const sql = `DELETE FROM interop_lock
     WHERE name = ANY(ARRAY(SELECT name FROM interop_lock LIMIT $1 FOR UPDATE SKIP LOCKED)) RETURNING 1`;
  return (await rows(db, sql, [limit])).length;
}
