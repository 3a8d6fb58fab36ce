import type { Diagnosis } from '../../application/diagnosis.js';
import { diagnoseSender, ReadWallets } from '../../application/sending/read-wallets.js';
import type { WalletPool } from '../../application/sending/signer.js';
import { NO_CONTROLS } from '../../domain/sending/policy.js';
import type { ChainAccess } from '../../infrastructure/config/chain-config.js';
import { EvmChain } from '../../infrastructure/evm/evm-chain.js';
import type { RpcPool } from '../../infrastructure/evm/rpc-pool.js';
import type { Database } from '../../infrastructure/postgres/database.js';
import { PgControlStore } from '../../infrastructure/postgres/sending/pg-control-store.js';
import { PgLedger } from '../../infrastructure/postgres/sending/pg-ledger.js';
import { systemClock } from '../../infrastructure/system-clock.js';

export async function diagnoseWallets(
  { finality, sending: policy, gasToken }: ChainAccess,
  rpc: RpcPool,
  pools: WalletPool[],
  database: Database | null,
): Promise<Diagnosis[]> {
  const { chainId } = rpc;
  const controls = database
    ? new PgControlStore(database.manager, chainId)
    : { read: () => Promise.resolve(NO_CONTROLS) };
  const ledger = database ? new PgLedger(database.manager) : { unmined: () => Promise.resolve([]) };
  const context = { chain: new EvmChain(rpc, finality), clock: systemClock, policy, gasToken, pools, controls };
  // A healthy endpoint is found first, because the wallets are read with too short a deadline to fail over.
  await rpc.verify().catch(() => undefined);
  return diagnoseSender(await new ReadWallets(context, ledger).run());
}
