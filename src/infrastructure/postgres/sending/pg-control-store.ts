import type { EntityManager } from 'typeorm';
import type { ControlStore } from '../../../application/sending/sender-store.js';
import { type Controls, NO_CONTROLS } from '../../../domain/sending/policy.js';
import { rows, toBigInt } from '../sql.js';

type ControlRow = Omit<Controls, 'maxFeePerGas'> & { max_fee_per_gas: string | null };

export class PgControlStore implements ControlStore {
  constructor(
    private readonly db: EntityManager,
    private readonly chainId: number,
  ) {}

  read(): Promise<Controls> {
    return this.select('SELECT * FROM sender_control WHERE chain_id = $1');
  }

  async change(edit: (controls: Controls) => Controls): Promise<void> {
    // This upsert changes nothing. It locks a row that may not exist yet.
    const lock =
      'INSERT INTO sender_control (chain_id) VALUES ($1) ON CONFLICT (chain_id) DO UPDATE SET chain_id = $1 RETURNING *';
    const { paused, maxFeePerGas, draining } = edit(await this.select(lock));
    const sql = 'UPDATE sender_control SET paused = $2, max_fee_per_gas = $3, draining = $4 WHERE chain_id = $1';
    await this.db.query(sql, [this.chainId, paused, maxFeePerGas?.toString(), draining]);
  }

  private async select(sql: string): Promise<Controls> {
    const [row] = await rows<ControlRow>(this.db, sql, [this.chainId]);
    if (!row) return NO_CONTROLS;
    return { paused: row.paused, maxFeePerGas: toBigInt(row.max_fee_per_gas), draining: row.draining };
  }
}
