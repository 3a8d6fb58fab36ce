import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join, resolve } from 'node:path';
import { findBinaries } from './binaries.js';
import {
  claimFolder,
  type ClusterFolder,
  existingMajor,
  initialise,
  isLivePostmaster,
  readPassword,
  readPidFile,
  SUPERUSER,
} from './cluster-folder.js';
import { PortTakenError, type Server, startServer } from './server.js';

const PORT_TRIES = 5;

interface ClusterOptions {
  /** The server listens on this port. By default a free one is chosen at each start. */
  port?: number;
  /** These further settings for PostgreSQL cannot make it listen beyond loopback. */
  settings?: Record<string, string>;
}

export interface PrivateCluster {
  /** The cluster's URL holds its password, and must never be logged. */
  url: string;
  stop(): Promise<void>;
  /** This promise resolves if postgres ends without `stop()`. The folder is then free for another start. */
  exited: Promise<void>;
}

/**
 * Runs the machine's PostgreSQL on `<dataDir>/postgres`. It locks the folder against other services, ends whatever a
 * killed run left alive, creates the cluster the first time, and starts the server on a loopback port.
 */
export async function startPrivateCluster(dataDir: string, options: ClusterOptions = {}): Promise<PrivateCluster> {
  if (process.platform === 'win32') throw new Error('On Windows, set DATABASE_URL or run xrelay under WSL.');
  const folder = await claimFolder(dataDir);
  try {
    const major = await existingMajor(folder);
    const binaries = findBinaries({ major, account: folder.account });
    if (major === undefined) await initialise(folder, binaries.initdb);
    const password = await readPassword(folder);
    const { server, port } = await listen(folder, binaries.postgres, options);
    return { url: clusterUrl(password, port), ...lifetime(server, folder) };
  } catch (error) {
    folder.release();
    throw error;
  }
}

const clusterUrl = (password: string, port: number): string =>
  `postgres://${SUPERUSER}:${encodeURIComponent(password)}@127.0.0.1:${port}/postgres`;

async function listen(folder: ClusterFolder, postgres: string, options: ClusterOptions) {
  for (let tries = 1; ; tries++) {
    const port = options.port ?? (await freePort());
    try {
      return { port, server: await startServer(folder, postgres, port, options.settings ?? {}) };
    } catch (error) {
      // Another process can take a free port before postgres binds it.
      if (!(error instanceof PortTakenError) || options.port !== undefined || tries === PORT_TRIES) throw error;
    }
  }
}

function lifetime(server: Server, folder: ClusterFolder): Omit<PrivateCluster, 'url'> {
  const released = server.ended.then(() => folder.release());
  let stopping: Promise<void> | undefined;
  return {
    stop: () => (stopping ??= server.stop().then(() => released)),
    exited: new Promise((resolve) => {
      void released.then(() => {
        if (!stopping) resolve();
      });
    }),
  };
}

async function freePort(): Promise<number> {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address() as AddressInfo;
  await once(probe.close(), 'close');
  return port;
}

export const hasCluster = (dataDir: string): boolean => existsSync(resolve(dataDir, 'postgres/data/PG_VERSION'));

/** Gives a command the private cluster: it joins one that is running, and otherwise starts it for the while. */
export async function visitCluster(dataDir: string): Promise<Omit<PrivateCluster, 'exited'>> {
  const path = resolve(dataDir, 'postgres');
  const { pid, port, ready } = readPidFile(join(path, 'data'));
  if (pid === undefined || !ready || !isLivePostmaster(pid)) return startPrivateCluster(dataDir);
  return { url: clusterUrl(await readPassword({ path }), port), stop: () => Promise.resolve() };
}
