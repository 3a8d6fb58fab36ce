import type { CctpContext } from '../../application/cctp/context.js';
import { cctpMetrics } from '../../application/cctp/metrics.js';
import { ZERO_ADDRESS } from '../../domain/hex.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import { EvmRouter } from '../../infrastructure/evm/cctp/evm-router.js';
import { HttpIris } from '../../infrastructure/iris/http-iris.js';
import { pgCctpStores } from '../../infrastructure/postgres/cctp/pg-cctp-stores.js';
import { cctpPool } from './pool.js';
import type { ChainSender } from '../sending/chain-sender.js';
import type { Platform } from '../platform.js';

export async function createContext(
  { database, runtime, log, meter }: Platform,
  config: CctpConfig,
  ethereum: ChainSender,
): Promise<CctpContext> {
  const pool = await cctpPool(config);
  ethereum.sendFrom(pool);
  const addresses = {
    router: config.settings.deployment.router,
    transmitter: config.transmitter,
    caller: pool.signers[0]?.address ?? ZERO_ADDRESS,
  };
  return {
    ...runtime,
    ...config.settings,
    ...pgCctpStores(database, runtime.wakeups, config.webhook !== null),
    metrics: cctpMetrics(meter),
    ledger: ethereum.ledger,
    iris: new HttpIris(config.iris.url, config.iris.timeoutMs),
    router: new EvmRouter(ethereum.rpc, ethereum.chain, addresses, log),
  };
}
