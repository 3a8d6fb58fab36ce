import type { MigrationInterface, QueryRunner } from 'typeorm';

/** TypeORM orders migrations by the 13 digits that end their names. */
export function forwardMigration(position: number, title: string, sql: string): new () => MigrationInterface {
  return class {
    readonly name = `${title}${String(position).padStart(13, '0')}`;

    async up(runner: QueryRunner): Promise<void> {
      await runner.query(sql);
    }

    down(): Promise<void> {
      return Promise.reject(new Error('Migrations only go forward: restore a backup instead'));
    }
  };
}
