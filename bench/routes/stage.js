import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ROUTE_OF } from '#dist/sandbox/destination.js';
import { startFaultProxy } from '#dist/sandbox/fault-proxy/fault-proxy.js';
import { startService } from '#dist/sandbox/service.js';
import { startWorld } from '#dist/sandbox/world.js';
import { onStage as withPostgres } from '../hyperlane/stage.js';
import { Client } from '../relay/stage.js';

/** Every chain has 2 s blocks of 60M gas, as in the benchmark of one destination. */
const PACED = { blockTime: 2, gasLimit: 60_000_000 };

/** Runs `measure` with the named chains, an Iris, and a PostgreSQL with fsync on. */
export function onStage(names, measure) {
  return withPostgres(({ folder, postgresPid, withDatabase }) =>
    withDatabase(async (database, keep) => {
      const world = keep(await startWorld({ ethereum: PACED }), (part) => part.stop());
      const chains = await Promise.all(names.map((name) => world.chain(name, PACED)));
      const proxyTo = async ({ anvil }) =>
        keep(await startFaultProxy(anvil.url, { countsOnly: true }), (part) => part.close());

      /** Starts a service with one wallet and one mint route, which leads to each of `{ name, chainId, rpc }`. */
      async function serve(destinations) {
        const entries = Object.fromEntries(destinations.map(({ name, chainId, rpc }) => [name, { chainId, rpc }]));
        const routes = { payouts: { ...ROUTE_OF.mint, chains: Object.keys(entries), allow: 'anyone' } };
        const CONFIG_FILE = join(folder, 'xrelay.yaml');
        await writeFile(CONFIG_FILE, JSON.stringify({ chains: entries, cctp: { routes } }));
        const env = {
          CONFIG_FILE,
          DATABASE_URL: database.url,
          RELAYER_PRIVATE_KEY: world.relayer.privateKey,
          IRIS_API_URL: world.iris.url,
          IRIS_RATE_LIMIT_PER_SECOND: '100000',
          API_RATE_LIMIT_PER_SECOND: '0',
        };
        // A graceful stop would wait for the calls to a node that hangs.
        const service = keep(await startService(env), (part) => part.kill('SIGKILL'));
        return { service, api: keep(new Client(service.url), (part) => part.pool.close()) };
      }

      /** Makes a burn to a chain, signed ahead so that Iris spends no time on it during a measurement. */
      function burnTo(chain) {
        const burn = world.fabricate(chain.burnTo('mint'));
        burn.entry.attestation = burn.attestation;
        return burn;
      }

      return measure({ world, chains, postgresPid, proxyTo, serve, burnTo });
    }),
  );
}

export const jobsOf = async (api) => JSON.parse(await api.get('/health')).jobs;
