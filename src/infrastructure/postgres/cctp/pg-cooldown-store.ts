import type { EntityManager } from 'typeorm';
import type { Cooldown, CooldownStore } from '../../../application/cctp/stores.js';
import { rows, toDate } from '../sql.js';

export class PgCooldownStore implements CooldownStore {
  constructor(private readonly db: EntityManager) {}

  async current(now: number): Promise<Cooldown | null> {
    const sql = 'SELECT since, until FROM cctp_iris_cooldown WHERE until > $1';
    const [row] = await rows<{ since: Date; until: Date }>(this.db, sql, [toDate(now)]);
    return row ? { since: row.since.getTime(), until: row.until.getTime() } : null;
  }

  async extend({ since, until }: Cooldown): Promise<void> {
    await this.db.query(
      `INSERT INTO cctp_iris_cooldown AS old (since, until) VALUES ($1, $2)
       ON CONFLICT (only_row) DO UPDATE SET
         since = CASE WHEN old.until > $1 THEN old.since ELSE $1 END, until = greatest(old.until, $2)`,
      [toDate(since), toDate(until)],
    );
  }
}
