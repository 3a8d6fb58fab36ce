import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { parseEther } from 'ethers';
import pg from 'pg';
import { startPrivateCluster } from '#dist/infrastructure/postgres/cluster/private-cluster.js';
import { sandboxKey } from '#dist/sandbox/addresses.js';
import { startAnvil } from '#dist/sandbox/anvil.js';
import { startService } from '#dist/sandbox/service.js';
import { deployInterop } from '../../test/support/interop-contracts.js';
import { parentOf } from '../hyperlane/cpu.js';
import { keeping } from '../hyperlane/stage.js';
import { until } from '../relay/stage.js';

export const WALLETS = Array.from({ length: 8 }, (_, index) => sandboxKey(`bench relay ${index}`));

/** Runs `measure` on two chains with the real messenger and inbox, which mine only when they are told to. */
export const onStage = (measure) => keeping(async (keep) => measure(await startStage(keep)));

export async function startChain(keep, chainId, gasLimit, wallets = WALLETS) {
  const anvil = keep(await startAnvil({ chainId, gasLimit }), (part) => part.stop());
  for (const { address } of wallets) await anvil.setBalance(address, parseEther('100'));
  const contracts = await deployInterop(anvil);
  await anvil.setAutomine(false);
  return { ...contracts, anvil };
}

/** The service with every default, on a PostgreSQL with fsync on. Returns once it follows every chain of `file`. */
export async function serveFile(keep, file) {
  const folder = keep(await mkdtemp(join(tmpdir(), 'xrelay-bench-')), (path) => rm(path, { recursive: true }));
  const cluster = keep(await startPrivateCluster(folder), (part) => part.stop());
  const CONFIG_FILE = join(folder, 'xrelay.yaml');
  await writeFile(CONFIG_FILE, JSON.stringify(file));
  const service = keep(await startService({ CONFIG_FILE, DATABASE_URL: cluster.url }), (part) => part.stop());
  const followed = () => service.logs.filter(({ msg }) => msg.includes('following from block')).length;
  await until(() => followed() === Object.keys(file.chains).length, 'the service to follow its chains', 20_000);
  const client = await new pg.Client(cluster.url).connect();
  const { rows } = await client.query('SELECT pg_backend_pid() AS pid');
  const postgresPid = parentOf(rows[0].pid);
  await client.end();
  return { pid: service.pid, postgresPid, logs: service.logs };
}

async function startStage(keep) {
  // The source's blocks are large so that one holds the whole burst.
  const [source, destination] = [await startChain(keep, 901, 200_000_000), await startChain(keep, 902, 60_000_000)];

  function serve(destinationUrl = destination.anvil.url) {
    const chains = {
      source: { chainId: source.chainId, rpc: source.anvil.url, interop: {} },
      destination: { chainId: destination.chainId, rpc: destinationUrl, interop: {} },
    };
    const interop = { relayKeys: WALLETS.map(({ privateKey }) => privateKey), sponsored: 'all' };
    return serveFile(keep, { chains, interop });
  }
  return { source, destination, serve, keep };
}
