import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { readPassword } from './initialise.js';
import { isLivePostmaster, readPidFile } from './pid-file.js';
import { clusterUrl, startPrivateCluster, type PrivateCluster } from './private-cluster.js';

export const hasCluster = (dataDir: string): boolean => existsSync(resolve(dataDir, 'postgres/data/PG_VERSION'));

/** For a command beside the service: joins the cluster if it is running, and otherwise runs it for the while. */
export async function visitCluster(dataDir: string): Promise<Omit<PrivateCluster, 'exited'>> {
  const path = resolve(dataDir, 'postgres');
  const { pid, port, ready } = readPidFile(join(path, 'data'));
  if (pid === undefined || !ready || !isLivePostmaster(pid)) return startPrivateCluster(dataDir);
  return { url: clusterUrl(await readPassword({ path }), port), stop: () => Promise.resolve() };
}
