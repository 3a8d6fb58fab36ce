import type { EntityManager } from 'typeorm';
import type { FeeStore, StoredFees } from '../../../application/cctp/stores.js';
import type { FeeRates } from '../../../domain/cctp/quote.js';
import { rows, toDate, toMs } from '../sql.js';

export class PgFeeStore implements FeeStore {
  constructor(private readonly db: EntityManager) {}

  async read(sourceDomain: number): Promise<StoredFees> {
    const [row] = await rows<{ rates: FeeRates | null; fetched_at: Date | null; wanted: boolean }>(
      this.db,
      'SELECT rates, fetched_at, wanted FROM cctp_fee WHERE source_domain = $1',
      [sourceDomain],
    );
    return { rates: row?.rates ?? null, fetchedAt: toMs(row?.fetched_at ?? null), wanted: row?.wanted ?? false };
  }

  async want(sourceDomain: number): Promise<void> {
    await this.db.query(
      'INSERT INTO cctp_fee (source_domain, wanted) VALUES ($1, true) ON CONFLICT (source_domain) DO UPDATE SET wanted = true',
      [sourceDomain],
    );
  }

  async wanted(): Promise<number[]> {
    const found = await rows<{ domain: number }>(this.db, 'SELECT source_domain AS domain FROM cctp_fee WHERE wanted');
    return found.map(({ domain }) => domain);
  }

  async answer(sourceDomain: number, rates: FeeRates | null, now: number): Promise<void> {
    await this.db.query(
      `UPDATE cctp_fee SET wanted = false, rates = coalesce($2, rates), fetched_at = coalesce($3, fetched_at)
       WHERE source_domain = $1`,
      [sourceDomain, rates, rates && toDate(now)],
    );
  }
}
