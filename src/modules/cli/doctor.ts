import { diagnoseIris, diagnoseJobs } from '../../application/cctp/diagnose-cctp.js';
import { messageOf } from '../../application/errors.js';
import { examine, fail, ok, warn, type Finding } from '../../application/finding.js';
import type { WalletPool } from '../../application/sending/context.js';
import { diagnoseSender } from '../../application/sending/diagnose-sender.js';
import { ReadWallets } from '../../application/sending/read-wallets.js';
import { NO_CONTROLS } from '../../domain/sending/controls.js';
import { loadConfig, type Config } from '../../infrastructure/config/config.js';
import { diagnoseRouter } from '../../infrastructure/evm/cctp/diagnose-router.js';
import { diagnoseEndpoints } from '../../infrastructure/evm/diagnose-endpoints.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { HttpIris } from '../../infrastructure/iris/http-iris.js';
import { pgCctpStores } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { findBinaries } from '../../infrastructure/postgres/cluster/binaries.js';
import { hasCluster } from '../../infrastructure/postgres/cluster/visit-cluster.js';
import { SchemaBehind, type Database } from '../../infrastructure/postgres/database.js';
import { PgControlStore } from '../../infrastructure/postgres/sending/pg-control-store.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { diagnoseCollector } from '../../infrastructure/telemetry/diagnose-collector.js';
import { redactor } from '../../infrastructure/telemetry/redact.js';
import { formatFindings } from '../../interfaces/cli/doctor.js';
import { cctpPool } from '../cctp-pool.js';
import { runCommand } from './run-command.js';
import { SILENT, withDatabase } from './with-database.js';

/** It changes nothing, and checks all that it can without whichever parts are down. */
export function doctor(): Promise<number> {
  return runCommand(loadConfig, async (config, environment) => {
    const findings = [
      ...config.warnings.map((text) => warn('Configuration', text, 'See docs/configuration.md.')),
      ...(await withOrWithoutDatabase(config, (database) => diagnoseCctp(config, database))),
      ...(await diagnoseCollector(environment)),
    ];
    console.log(redactor(config.secrets)(formatFindings(findings)));
    return findings.some(({ verdict }) => verdict === 'fail') ? 1 : 0;
  });
}

async function withOrWithoutDatabase(
  { database: settings }: Config,
  diagnose: (database: Database | null) => Promise<Finding[]>,
): Promise<Finding[]> {
  let finding: Finding;
  try {
    if (settings.url !== undefined || hasCluster(settings.dataDir)) {
      return [ok('Database', 'answers, and its schema is current'), ...(await withDatabase(settings, diagnose))];
    }
    findBinaries({});
    finding = ok('Database', `the first start will create a private one under ${settings.dataDir}`);
  } catch (error) {
    finding =
      error instanceof SchemaBehind
        ? warn('Database', error.message, 'Starting the service does it too.')
        : fail('Database', messageOf(error), 'Check DATABASE_URL or DATA_DIR, and that PostgreSQL runs.');
  }
  return [finding, ...(await diagnose(null))];
}

async function diagnoseCctp(config: Config, database: Database | null): Promise<Finding[]> {
  const { ethereum, cctp, transmitter } = config;
  const rpc = new RpcPool(ethereum.rpc, SILENT);
  const stores = database && pgCctpStores(database, { wake: () => undefined }, false);
  const now = systemClock.now();
  const findings = await Promise.all([
    diagnoseEndpoints(ethereum.rpc, ethereum.finality, 'ETHEREUM_RPC_URL'),
    examine('Router', 'Check ROUTER_ADDRESS, and that an endpoint above is OK.', () =>
      diagnoseRouter(rpc, { ...cctp.deployment, transmitter, relayFee: cctp.relaying.relayFee }),
    ),
    diagnoseIris(new HttpIris(config.iris.url, config.iris.timeoutMs), (await stores?.cooldown.current(now)) ?? null),
    examine('Keys', 'Check the keystore and its password, or the KMS key and its credentials.', async () =>
      diagnoseWallets(ethereum, rpc, [await cctpPool(config)], database),
    ),
    stores ? diagnoseJobs({ ...stores, ...cctp }, now) : [],
  ]);
  return findings.flat();
}

async function diagnoseWallets(
  { finality, sending: policy }: Config['ethereum'],
  rpc: RpcPool,
  pools: WalletPool[],
  database: Database | null,
): Promise<Finding[]> {
  const { chainId } = rpc;
  const controls = database
    ? new PgControlStore(database.manager, chainId)
    : { read: () => Promise.resolve(NO_CONTROLS) };
  const ledger = database ? new PgLedger(database.manager, chainId) : { unmined: () => Promise.resolve([]) };
  const context = { chain: new EvmChain(rpc, finality), clock: systemClock, policy, pools, controls };
  // Finds a well endpoint first, because the wallets are read in haste.
  await rpc.verify().catch(() => undefined);
  return diagnoseSender(await new ReadWallets(context, ledger).run());
}
