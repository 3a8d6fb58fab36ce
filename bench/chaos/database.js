import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { freePort } from '#dist/sandbox/process.js';

export async function startDatabase(onEnd) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-chaos-'));
  onEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  const port = await freePort();
  let cluster = await startPrivateCluster(folder, { port });
  onEnd(() => cluster.stop());
  return {
    folder,
    url: cluster.url,
    async restart(downMs) {
      await cluster.stop();
      await sleep(downMs);
      cluster = await startPrivateCluster(folder, { port });
    },
    async query(text) {
      const client = new pg.Client({ connectionString: cluster.url });
      await client.connect();
      return (await client.query(text).finally(() => client.end())).rows;
    },
  };
}
