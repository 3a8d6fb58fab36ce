import { diagnoseChain, diagnoseHistory } from '../../application/chain/read-chains.js';
import { type Diagnosis, fail, ok, warn } from '../../application/diagnosis.js';
import { messageOf } from '../../application/errors.js';
import { SILENT_LOG } from '../../application/runtime.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import type { Config } from '../../infrastructure/config/config.js';
import { diagnoseEndpoints } from '../../infrastructure/evm/diagnose-chain.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { useProxies } from '../../infrastructure/http-client.js';
import { PgProgressStore } from '../../infrastructure/postgres/chain/pg-progress-store.js';
import { findBinaries } from '../../infrastructure/postgres/cluster/binaries.js';
import { hasCluster } from '../../infrastructure/postgres/cluster/private-cluster.js';
import { type Database, SchemaBehind } from '../../infrastructure/postgres/database.js';
import { redactor } from '../../infrastructure/telemetry/logger.js';
import { diagnoseCollector } from '../../infrastructure/telemetry/tracing.js';
import { formatFindings } from '../../interfaces/cli/printouts.js';
import { LANES } from '../lanes.js';
import { loadWholeConfig, runCommand, withDatabase } from './database-commands.js';

/** The `doctor` command changes nothing. When a part is down, it still runs every check that does not need it. */
export function doctor(): Promise<number> {
  return runCommand(loadWholeConfig, async (config, environment) => {
    useProxies(config.proxies);
    const diagnose = async (database: Database | null) => {
      const ofLanes = LANES.map(async (lane) => (await lane.diagnose?.(config, database)) ?? []);
      const ofChains = config.chains.map((chain) => diagnoseFollowed(config, chain, database));
      return (await Promise.all([...ofLanes, ...ofChains])).flat();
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
  diagnose: (database: Database | null) => Promise<Diagnosis[]>,
): Promise<Diagnosis[]> {
  let finding: Diagnosis;
  try {
    if (settings.url !== undefined || hasCluster(settings.dataDir)) {
      const diagnoseAll = async (database: Database) => [await diagnoseWrites(database), ...(await diagnose(database))];
      return await withDatabase(settings, diagnoseAll);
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

function diagnoseWrites(database: Database): Promise<Diagnosis> {
  return database.assertWritable().then(
    () => ok('Database', 'answers, and its schema is current'),
    (error: unknown) =>
      warn('Database', `takes no writes: ${messageOf(error)}`, "The service needs the primary, and its tables' owner."),
  );
}

async function diagnoseFollowed(config: Config, chain: ChainConfig, database: Database | null): Promise<Diagnosis[]> {
  const { name, chainId } = chain;
  const rpc = new RpcPool(chain.rpc, SILENT_LOG);
  const stored = database && chain.isFollowed ? await new PgProgressStore(database.manager, chain).read() : null;
  const diagnoses = await diagnoseEndpoints(chain.rpc, chain.finality, `chains.${name}.rpc`);
  for (const lane of LANES) diagnoses.push(...((await lane.diagnoseChain?.(config, chain, rpc, database)) ?? []));
  if (database && chain.isFollowed) diagnoses.push(diagnoseChain(name, chainId, stored?.cursor ?? null, Date.now()));
  return [...diagnoses, ...diagnoseHistory(name, stored?.historyProblem ?? null)];
}
