import { CCTP_POOL } from '../../application/cctp/context.js';
import type { WalletPool } from '../../application/sending/context.js';
import type { CctpConfig } from '../../infrastructure/config/cctp-config.js';
import { loadSigners } from '../../infrastructure/signers/load-signers.js';

/** What a forward uses on Circle's real contracts. */
const FORWARD_GAS = 305_000n;

export async function cctpPool({ wallets: { keys, dailyBudget } }: CctpConfig): Promise<WalletPool> {
  return { name: CCTP_POOL, signers: await loadSigners(keys), dailyBudget, typicalGas: FORWARD_GAS };
}
