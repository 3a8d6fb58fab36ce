import type { EntityManager } from 'typeorm';
import type { ControlStore } from '../../../application/sending/sender-store.js';
import type { Address } from '../../../domain/hex.js';
import { NO_CONTROLS, type Controls } from '../../../domain/sending/controls.js';
import { rows, toBigInt } from '../sql.js';

export class PgControlStore implements ControlStore {
  constructor(
    private readonly db: EntityManager,
    private readonly chainId: number,
  ) {}

  read(): Promise<Controls> {
    return this.select('SELECT * FROM sender_control WHERE chain_id = $1');
  }

  async change(edit: (controls: Controls) => Controls): Promise<void> {
    // An upsert that changes nothing, to lock a row that may not exist yet.
    const { paused, maxFeePerGas, draining } = edit(
      await this.select(
        'INSERT INTO sender_control (chain_id) VALUES ($1) ON CONFLICT (chain_id) DO UPDATE SET chain_id = $1 RETURNING *',
      ),
    );
    const sql = 'UPDATE sender_control SET paused = $2, max_fee_per_gas = $3, draining = $4 WHERE chain_id = $1';
    await this.db.query(sql, [this.chainId, paused, maxFeePerGas?.toString(), draining]);
  }

  private async select(sql: string): Promise<Controls> {
    const [row] = await rows<{ paused: boolean; max_fee_per_gas: string | null; draining: Address[] }>(this.db, sql, [
      this.chainId,
    ]);
    return row
      ? { paused: row.paused, maxFeePerGas: toBigInt(row.max_fee_per_gas), draining: row.draining }
      : NO_CONTROLS;
  }
}
