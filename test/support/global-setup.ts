import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startPrivateCluster } from '../../src/infrastructure/postgres/cluster/private-cluster.js';
import { bundleService } from './bundle.js';

/** One PostgreSQL for the run. Each test makes a database of its own in it. */
export default async function setup(project) {
  const folder = await mkdtemp(join(tmpdir(), 'xrelay-test-'));
  // Autovacuum would otherwise visit each of the hundreds of finished databases every minute.
  const settings = { fsync: 'off', max_connections: '300', autovacuum_naptime: '10min' };
  const cluster = await startPrivateCluster(folder, { settings });
  project.provide('postgresUrl', cluster.url);
  project.provide('bundle', await bundleService());
  return async () => {
    await cluster.stop();
    await rm(folder, { recursive: true, force: true });
  };
}
