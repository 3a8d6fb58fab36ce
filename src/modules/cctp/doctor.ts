import { diagnoseIris, diagnoseJobs } from '../../application/cctp/diagnose-cctp.js';
import { examine, type Finding } from '../../application/finding.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import type { ChainConfig } from '../../infrastructure/config/chain-config.js';
import { diagnoseRouter } from '../../infrastructure/evm/cctp/diagnose-router.js';
import { diagnoseContracts, diagnoseDomain } from '../../infrastructure/evm/diagnose-contracts.js';
import { diagnoseEndpoints } from '../../infrastructure/evm/diagnose-endpoints.js';
import { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import { HttpIris } from '../../infrastructure/iris/http-iris.js';
import { pgCctpStores } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { systemClock } from '../../infrastructure/system-clock.js';
import { cctpPool } from './pool.js';
import { diagnoseWallets } from '../sending/doctor.js';
import { SILENT } from '../cli/with-database.js';

export async function diagnoseCctp(config: CctpConfig, database: Database | null): Promise<Finding[]> {
  const { ethereum, settings: cctp, transmitter } = config;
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

export async function diagnoseDiscovery(
  config: CctpConfig | null,
  { name, cctp }: ChainConfig,
  rpc: RpcPool,
): Promise<Finding[]> {
  if (!cctp || !config) return [];
  return [
    ...(await diagnoseContracts(rpc, name, { tokenMessenger: cctp.tokenMessenger })),
    ...(await diagnoseDomain(rpc, name, { key: 'cctp', contract: config.transmitter, domain: cctp.domain })),
  ];
}
