import { CCTP_POOL } from '../application/cctp/context.js';
import type { WalletPool } from '../application/sending/context.js';
import type { Config } from '../infrastructure/config/config.js';
import { loadSigners } from '../infrastructure/signers/load-signers.js';

/** What a forward uses on Circle's real contracts. */
const FORWARD_GAS = 305_000n;

export async function cctpPool({ wallets: { keys, dailyBudget } }: Config): Promise<WalletPool> {
  return { name: CCTP_POOL, signers: await loadSigners(keys), dailyBudget, typicalGas: FORWARD_GAS };
}
