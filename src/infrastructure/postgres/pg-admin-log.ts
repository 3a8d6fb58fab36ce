import type { EntityManager } from 'typeorm';
import type { AdminAction, AdminLog } from '../../application/admin-log.js';
import { rows, toDate, toPage } from './sql.js';

export class PgAdminLog implements AdminLog {
  constructor(private readonly db: EntityManager) {}

  async record({ at, action, target, detail, from }: AdminAction): Promise<void> {
    const sql = 'INSERT INTO admin_action (at, action, target, detail, caller) VALUES ($1, $2, $3, $4, $5)';
    await this.db.query(sql, [toDate(at), action, target, detail, from]);
  }

  async list({ about, cursor, limit }: Parameters<AdminLog['list']>[0]) {
    const found = await rows<Omit<AdminAction, 'at'> & { id: string; at: Date }>(
      this.db,
      `SELECT id, at, action, target, detail, caller AS "from" FROM admin_action
       WHERE ($1::text IS NULL OR target = $1 AND detail ~ $4 AND at >= $5)
         AND ($2::bigint IS NULL OR id < $2) ORDER BY id DESC LIMIT $3`,
      [about?.target, cursor, limit + 1, about?.detailPattern, toDate(about?.since ?? null)],
    );
    const actions = found.map((row) => ({ ...row, at: row.at.getTime() }));
    return toPage(actions, limit);
  }
}
