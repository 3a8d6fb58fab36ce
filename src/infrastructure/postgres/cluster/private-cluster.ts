import { once } from 'node:events';
import { type AddressInfo, createServer } from 'node:net';
import { findBinaries } from './binaries.js';
import { claimFolder, type ClusterFolder } from './cluster-folder.js';
import { existingMajor, initialise, readPassword, SUPERUSER } from './initialise.js';
import { PortTakenError, type Server, startServer } from './server.js';

const PORT_TRIES = 5;

export interface PrivateClusterOptions {
  /** Default: a free one, chosen at each start. */
  port?: number;
  /** PostgreSQL settings. They cannot make it listen beyond loopback. */
  settings?: Record<string, string>;
}

export interface PrivateCluster {
  /** Holds the password: never log it. */
  url: string;
  stop(): Promise<void>;
  /** Resolves if postgres ends without `stop()`. The folder is then free for another start. */
  exited: Promise<void>;
}

/** Runs the machine's PostgreSQL on `<dataDir>/postgres`, creating the cluster the first time. */
export async function startPrivateCluster(
  dataDir: string,
  options: PrivateClusterOptions = {},
): Promise<PrivateCluster> {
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

export const clusterUrl = (password: string, port: number): string =>
  `postgres://${SUPERUSER}:${encodeURIComponent(password)}@127.0.0.1:${port}/postgres`;

async function listen(folder: ClusterFolder, postgres: string, options: PrivateClusterOptions) {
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
