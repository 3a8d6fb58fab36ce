import type { EntityManager } from 'typeorm';
import type { AdminAction, AdminLog } from '../../application/admin-log.js';
import { toPage } from './page.js';
import { rows, toDate } from './sql.js';

export class PgAdminLog implements AdminLog {
  constructor(private readonly db: EntityManager) {}

  async record({ at, action, target, detail, from }: AdminAction): Promise<void> {
    const sql = 'INSERT INTO admin_action (at, action, target, detail, caller) VALUES ($1, $2, $3, $4, $5)';
    await this.db.query(sql, [toDate(at), action, target, detail, from]);
  }

  async list({ target, cursor, limit }: Parameters<AdminLog['list']>[0]) {
    const found = await rows<Omit<AdminAction, 'at'> & { id: string; at: Date }>(
      this.db,
      `SELECT id, at, action, target, detail, caller AS "from" FROM admin_action
       WHERE ($1::text IS NULL OR target = $1) AND ($2::bigint IS NULL OR id < $2) ORDER BY id DESC LIMIT $3`,
      [target, cursor, limit + 1],
    );
    return toPage(
      found.map((row) => ({ ...row, at: row.at.getTime() })),
      limit,
    );
  }
}
