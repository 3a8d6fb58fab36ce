import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import pg from 'pg';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { freePort } from '#dist/sandbox/process.js';
import { failOver } from '../../test/support/failover.js';

export async function startDatabase(onEnd) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-chaos-'));
  onEnd(() => rm(folder, { recursive: true, force: true, maxRetries: 5 }));
  const port = await freePort();
  let cluster = await startPrivateCluster(folder, { port });
  onEnd(() => cluster.stop());
  let lastFault = Promise.resolve();
  /** A failover needs a server that is up, so it and a restart take turns. */
  const inTurn = (fault) => (lastFault = lastFault.then(fault));
  async function query(text) {
    const client = new pg.Client({ connectionString: cluster.url });
    await client.connect();
    return (await client.query(text).finally(() => client.end())).rows;
  }
  return {
    folder,
    url: cluster.url,
    query,
    restart: (downMs) =>
      inTurn(async () => {
        await cluster.stop();
        await sleep(downMs);
        cluster = await startPrivateCluster(folder, { port });
      }),
    failOver: () => inTurn(() => failOver(query)),
  };
}
