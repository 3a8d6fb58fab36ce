import { diagnoseChain } from '../../application/chain/diagnose-chains.js';
import { messageOf } from '../../application/errors.js';
import { fail, ok, warn, type Finding } from '../../application/finding.js';
import { loadConfig, type Config } from '../../infrastructure/config/config.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseEndpoints } from '../../infrastructure/evm/diagnose-endpoints.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { PgProgressStore } from '../../infrastructure/postgres/chain/pg-progress-store.js';
import { findBinaries } from '../../infrastructure/postgres/cluster/binaries.js';
import { hasCluster } from '../../infrastructure/postgres/cluster/visit-cluster.js';
import { SchemaBehind, type Database } from '../../infrastructure/postgres/database.js';
import { diagnoseCollector } from '../../infrastructure/telemetry/diagnose-collector.js';
import { redactor } from '../../infrastructure/telemetry/redact.js';
import { formatFindings } from '../../interfaces/cli/doctor.js';
import { diagnoseHyperlane } from '../hyperlane/doctor.js';
import { diagnoseInteropOn } from '../interop/doctor.js';
import { diagnoseCctp, diagnoseDiscovery } from '../cctp/doctor.js';
import { runCommand } from './run-command.js';
import { SILENT, withDatabase } from './with-database.js';

/** It changes nothing, and checks all that it can without whichever parts are down. */
export function doctor(): Promise<number> {
  return runCommand(loadConfig, async (config, environment) => {
    const diagnose = async (database: Database | null) => {
      const parts = config.chains.map((chain) => diagnoseFollowed(config, chain, database));
      return (await Promise.all([config.cctp ? diagnoseCctp(config.cctp, database) : [], ...parts])).flat();
    };
    const findings = [
      ...config.warnings.map((text) => warn('Configuration', text, 'See docs/configuration.md.')),
      ...(await withOrWithoutDatabase(config, diagnose)),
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

async function diagnoseFollowed(config: Config, chain: ChainConfig, database: Database | null): Promise<Finding[]> {
  const { name, chainId } = chain;
  const rpc = new RpcPool(chain.rpc, SILENT);
  const stored = database && (await new PgProgressStore(database.manager, chain).read());
  return [
    ...(await diagnoseEndpoints(chain.rpc, chain.finality, `chains.${name}.rpc`)),
    ...(await diagnoseDiscovery(config.cctp, chain, rpc)),
    ...(await diagnoseHyperlane(chain, rpc)),
    ...(await diagnoseInteropOn(config.interop, chain, rpc, database)),
    ...(database ? [diagnoseChain(name, chainId, stored?.cursor ?? null, Date.now())] : []),
  ];
}
