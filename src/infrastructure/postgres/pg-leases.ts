import type { Leases } from '../../application/leases.js';
import type { Database } from './database.js';
import { rows } from './sql.js';

const ASK_AGAIN_MS = 100;

/** Lease rows on the database's clock, so that replicas need not agree on the time. */
export class PgLeases implements Leases {
  private readonly known = new Map<string, { held: boolean; until: number }>();

  constructor(
    private readonly database: Database,
    private readonly holder: string,
    private readonly ttlMs: number,
  ) {}

  async hold(name: string): Promise<boolean> {
    const askedAt = performance.now();
    const known = this.known.get(name);
    if (known && askedAt < known.until) return known.held;

    const taken = await rows(
      this.database.manager,
      `INSERT INTO lease (name, holder, expires_at) VALUES ($1, $2, now() + $3 * interval '1 ms')
       ON CONFLICT (name) DO UPDATE SET holder = excluded.holder, expires_at = excluded.expires_at
       WHERE lease.holder = excluded.holder OR lease.expires_at <= now()
       RETURNING 1`,
      [name, this.holder, this.ttlMs],
    );
    const held = taken.length > 0;
    this.known.set(name, { held, until: askedAt + (held ? this.ttlMs / 3 : ASK_AGAIN_MS) });
    return held;
  }

  async release(name: string, handoverMs: number): Promise<void> {
    this.known.delete(name);
    await this.database.manager.query(
      `UPDATE lease SET holder = '', expires_at = now() + $3 * interval '1 ms' WHERE name = $1 AND holder = $2`,
      [name, this.holder, handoverMs],
    );
  }
}
