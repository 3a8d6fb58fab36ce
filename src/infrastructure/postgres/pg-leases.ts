import type { Leases } from '../../application/runtime.js';
import { TtlCache } from '../../application/ttl-cache.js';
import { systemClock } from '../system-clock.js';
import type { Database } from './database.js';
import { rows } from './sql.js';

const ASK_AGAIN_MS = 100;

const TAKE = `
  INSERT INTO lease (name, holder, expires_at, note) VALUES ($1, $2, now() + $3 * interval '1 ms', $4)
  ON CONFLICT (name) DO UPDATE
  SET holder = excluded.holder, expires_at = excluded.expires_at, written_at = now(), note = excluded.note
  WHERE lease.holder = excluded.holder OR lease.expires_at <= now() RETURNING 1`;

const TAKE_ABANDONED = `
  UPDATE lease SET holder = $2, written_at = now(), expires_at = now() + $3 * interval '1 ms'
  WHERE name = $1 AND holder IN ($2, 'abandoned') RETURNING 1`;

/** Lists the leases that some replica holds now and whose names have this prefix, with the prefix cut off. */
export function heldLeases(database: Database, prefix: string): Promise<{ name: string; note: object | null }[]> {
  const sql = `SELECT substr(name, length($1) + 1) AS name, note FROM lease
     WHERE starts_with(name, $1) AND expires_at > now() ORDER BY name`;
  return rows(database.manager, sql, [prefix]);
}

/** Gives the time at which a replica of version 0.1.0 last asked for a CCTP lease, if that is within `windowMs`. */
export async function firstReleaseSeenAt(database: Database, windowMs: number): Promise<string | undefined> {
  const sql = `SELECT seen_at::text AS at FROM first_release_sighting WHERE seen_at > now() - $1 * interval '1 ms'`;
  return (await rows<{ at: string }>(database.manager, sql, [windowMs]))[0]?.at;
}

/**
 * Says whether a replica of version 0.1.0 is running the CCTP lane. Such a replica asks for a lease at least once in
 * `windowMs`, and a trigger notes the time. A recent time proves nothing by itself, so this waits for the next one.
 */
export async function isFirstReleaseAtWork(database: Database, windowMs: number): Promise<boolean> {
  const lastSeen = () => firstReleaseSeenAt(database, windowMs);
  const first = await lastSeen();
  let latest = first;
  for (const startedAt = performance.now(); latest && latest === first; latest = await lastSeen()) {
    if (performance.now() - startedAt > windowMs) return false;
    await systemClock.sleep(ASK_AGAIN_MS);
  }
  return latest !== undefined;
}

/** Keeps leases as rows that expire on the database's clock, so that replicas need not agree on the time. */
export class PgLeases implements Leases {
  private readonly known = new Map<string, { held: boolean; until: number }>();

  private readonly ranks: TtlCache<string, { index: number; of: number }>;

  constructor(
    private readonly database: Database,
    private readonly holder: string,
    private readonly ttlMs: number,
  ) {
    this.ranks = new TtlCache(systemClock, Math.min(ttlMs / 3, 1000), (group) => this.readRank(group));
  }

  hold(name: string, note = {}): Promise<boolean> {
    return this.take(name, TAKE, ASK_AGAIN_MS, note);
  }

  standIn(name: string): Promise<boolean> {
    return this.take(name, TAKE_ABANDONED, Math.min(this.ttlMs / 3, 1000));
  }

  async abandon(name: string): Promise<void> {
    this.known.delete(name);
    await this.database.manager.query(
      `UPDATE lease SET holder = 'abandoned', written_at = now(), expires_at = now() WHERE name = $1 AND holder = $2`,
      [name, this.holder],
    );
  }

  private async take(name: string, sql: string, askAgainMs: number, ...values: object[]): Promise<boolean> {
    const askedAt = performance.now();
    const known = this.known.get(name);
    if (known && askedAt < known.until) return known.held;
    const held = (await rows(this.database.manager, sql, [name, this.holder, this.ttlMs, ...values])).length > 0;
    this.known.set(name, { held, until: askedAt + (held ? this.ttlMs / 3 : askAgainMs) });
    return held;
  }

  rank(group: string): Promise<{ index: number; of: number }> {
    return this.ranks.get(group);
  }

  /** After the database's clock has stepped back, a dead replica's leases would otherwise last as much longer. */
  async followClockBack(): Promise<void> {
    await this.database.manager.query(
      `UPDATE lease SET expires_at = now() + (expires_at - written_at), written_at = now()
       WHERE written_at > clock_timestamp()`,
    );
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
    const index = members.findIndex(({ holder }) => holder === this.holder);
    return { index: Math.max(0, index), of: Math.max(1, members.length) };
  }

  async release(name: string, handoverMs: number): Promise<void> {
    this.known.delete(name);
    await this.database.manager.query(
      `UPDATE lease SET holder = '', written_at = now(), expires_at = now() + $3 * interval '1 ms' WHERE name = $1 AND holder = $2`,
      [name, this.holder, handoverMs],
    );
  }
}
