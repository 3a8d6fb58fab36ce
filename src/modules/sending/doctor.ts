import type { Finding } from '../../application/finding.js';
import type { WalletPool } from '../../application/sending/context.js';
import { diagnoseSender } from '../../application/sending/diagnose-sender.js';
import { ReadWallets } from '../../application/sending/read-wallets.js';
import { NO_CONTROLS } from '../../domain/sending/controls.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { PgControlStore } from '../../infrastructure/postgres/sending/pg-control-store.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { systemClock } from '../../infrastructure/system-clock.js';

export async function diagnoseWallets(
  { finality, sending: policy }: ChainAccess,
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
