import type { Leases } from '../../application/leases.js';
import { Recent } from '../../application/recent.js';
import { systemClock } from '../system-clock.js';
import type { Database } from './database.js';
import { rows } from './sql.js';

const ASK_AGAIN_MS = 100;

const TAKE = `
  INSERT INTO lease (name, holder, expires_at) VALUES ($1, $2, now() + $3 * interval '1 ms')
  ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
  WHERE lease.holder = excluded.holder OR lease.expires_at <= now() RETURNING 1`;

const TAKE_ABANDONED = `
  UPDATE lease SET holder = $2, expires_at = now() + $3 * interval '1 ms'
  WHERE name = $1 AND holder IN ($2, 'abandoned') RETURNING 1`;

/** Lease rows on the database's clock, so that replicas need not agree on the time. */
export class PgLeases implements Leases {
  private readonly known = new Map<string, { held: boolean; until: number }>();

  private readonly ranks: Recent<string, { index: number; of: number }>;

  constructor(
    private readonly database: Database,
    private readonly holder: string,
    private readonly ttlMs: number,
  ) {
    this.ranks = new Recent(systemClock, Math.min(ttlMs / 3, 1000), (group) => this.readRank(group));
  }

  hold(name: string): Promise<boolean> {
    return this.take(name, TAKE, ASK_AGAIN_MS);
  }

  standIn(name: string): Promise<boolean> {
    return this.take(name, TAKE_ABANDONED, Math.min(this.ttlMs / 3, 1000));
  }

  async abandon(name: string): Promise<void> {
    this.known.delete(name);
    await this.database.manager.query(
      `UPDATE lease SET holder = 'abandoned', expires_at = now() WHERE name = $1 AND holder = $2`,
      [name, this.holder],
    );
  }

  private async take(name: string, sql: string, askAgainMs: number): Promise<boolean> {
    const askedAt = performance.now();
    const known = this.known.get(name);
    if (known && askedAt < known.until) return known.held;
    const held = (await rows(this.database.manager, sql, [name, this.holder, this.ttlMs])).length > 0;
    this.known.set(name, { held, until: askedAt + (held ? this.ttlMs / 3 : askAgainMs) });
    return held;
  }

  rank(group: string): Promise<{ index: number; of: number }> {
    return this.ranks.get(group);
  }

  /** Leaves every group, so that the others need not wait for this replica's share. */
  async leave(): Promise<void> {
    await this.database.manager.query(`DELETE FROM lease WHERE name LIKE 'member:%' AND holder = $1`, [this.holder]);
  }

  private async readRank(group: string) {
    await this.hold(`member:${group}:${this.holder}`);
    const members = await rows<{ holder: string }>(
      this.database.manager,
      `WITH dead AS (DELETE FROM lease WHERE name LIKE 'member:%' AND expires_at < now() - interval '1 hour')
       SELECT holder FROM lease WHERE starts_with(name, $1) AND (expires_at > now() OR holder = $2) ORDER BY holder`,
      [`member:${group}:`, this.holder],
    );
    return {
      index: Math.max(
        0,
        members.findIndex(({ holder }) => holder === this.holder),
      ),
      of: Math.max(1, members.length),
    };
  }

  async release(name: string, handoverMs: number): Promise<void> {
    this.known.delete(name);
    await this.database.manager.query(
      `UPDATE lease SET holder = '', expires_at = now() + $3 * interval '1 ms' WHERE name = $1 AND holder = $2`,
      [name, this.holder, handoverMs],
    );
  }
}
