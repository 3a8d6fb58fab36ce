import { existsSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { delimiter, join } from 'node:path';
import { expect, onTestFinished } from 'vitest';
import { freePort, supervise } from '../../../sandbox/process.js';
import { sql, tempFolder } from '../../support/database.js';

export const PGBOUNCER = [...(process.env.PATH ?? '').split(delimiter), '/usr/sbin']
  .map((folder) => join(folder, 'pgbouncer'))
  .find((path) => existsSync(path));

/** The URL of a database through PgBouncer in transaction mode, with few enough connections that all are shared. */
export async function throughPgBouncer(databaseUrl) {
  const { hostname, port, pathname, username, password } = new URL(databaseUrl);
  const listenPort = await freePort();
  const settings = [
    '[databases]',
    `xrelay = host=${hostname} port=${port} dbname=${pathname.slice(1)} user=${username} password='${decodeURIComponent(password)}'`,
    '[pgbouncer]',
    'listen_addr = 127.0.0.1',
    `listen_port = ${listenPort}`,
    'unix_socket_dir =',
    'auth_type = any',
    'pool_mode = transaction',
    'default_pool_size = 3',
    'server_round_robin = 1',
    // It refuses to run as root.
    process.getuid() === 0 ? 'user = nobody' : '',
  ];
  const file = join(await tempFolder(), 'pgbouncer.ini');
  await writeFile(file, settings.join('\n'));

  const { child, exited } = supervise(PGBOUNCER, ['--quiet', file]);
  onTestFinished(async () => {
    child.kill('SIGKILL');
    await exited;
  });
  const url = `postgres://xrelay@127.0.0.1:${listenPort}/xrelay`;
  await expect.poll(() => sql(url, 'SELECT 1')).toHaveLength(1);
  return url;
}
