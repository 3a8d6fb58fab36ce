import { diagnoseChain } from '../../application/chain/diagnose-chains.js';
import { messageOf } from '../../application/errors.js';
import { fail, ok, warn, type Finding } from '../../application/finding.js';
import { diagnoseInterop } from '../../application/interop/diagnose-interop.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import { MESSENGER } from '../../domain/interop/protocol.js';
import { loadConfig, type Config } from '../../infrastructure/config/config.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseEndpoints } from '../../infrastructure/evm/diagnose-endpoints.js';
import { diagnoseContracts, diagnoseDomains } from '../../infrastructure/evm/diagnose-contracts.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import { EvmInteropChain } from '../../infrastructure/evm/interop/evm-interop-chain.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { PgProgressStore } from '../../infrastructure/postgres/chain/pg-progress-store.js';
import { findBinaries } from '../../infrastructure/postgres/cluster/binaries.js';
import { hasCluster } from '../../infrastructure/postgres/cluster/visit-cluster.js';
import { SchemaBehind, type Database } from '../../infrastructure/postgres/database.js';
import { diagnoseCollector } from '../../infrastructure/telemetry/diagnose-collector.js';
import { redactor } from '../../infrastructure/telemetry/redact.js';
import { formatFindings } from '../../interfaces/cli/doctor.js';
import { interopPools } from '../interop-pools.js';
import { diagnoseCctp } from './doctor-cctp.js';
import { diagnoseWallets } from './doctor-wallets.js';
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
  const { name, chainId, cctp, hyperlane, interop } = chain;
  const domains = [
    hyperlane && { key: 'hyperlane', contract: hyperlane.mailbox, domain: hyperlane.domain },
    cctp && config.cctp && { key: 'cctp', contract: config.cctp.transmitter, domain: cctp.domain },
  ].filter((claim) => claim != null);
  const { mailbox, interchainGasPaymaster, merkleTreeHook } = hyperlane ?? {};
  const contracts = {
    mailbox,
    interchainGasPaymaster,
    merkleTreeHook,
    tokenMessenger: cctp?.tokenMessenger,
    ...(interop && { messenger: MESSENGER, ...interop }),
  };
  const rpc = new RpcPool(chain.rpc, SILENT);
  const pools = interop && config.interop && Object.values(interopPools(config.interop));
  const stored = database && (await new PgProgressStore(database.manager, chain).read());
  return [
    ...(await diagnoseEndpoints(chain.rpc, chain.finality, `chains.${name}.rpc`)),
    ...(await diagnoseContracts(rpc, name, contracts)),
    ...(await diagnoseDomains(rpc, name, domains)),
    ...(interop
      ? await diagnoseInterop(name, new EvmInteropChain(rpc, new EvmChain(rpc, chain.finality), interop, ZERO_ADDRESS))
      : []),
    ...(pools ? await diagnoseWallets(chain, rpc, pools, database) : []),
    ...(database ? [diagnoseChain(name, chainId, stored?.cursor ?? null, Date.now())] : []),
  ];
}
