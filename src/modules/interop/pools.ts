import { CLAIM_POOL, RELAY_POOL } from '../../application/interop/context.js';
import type { WalletPool } from '../../application/sending/context.js';
import type { Hex } from '../../domain/hex.js';
import type { InteropConfig } from '../../infrastructure/config/chain-config.js';
import { keySigner } from '../../infrastructure/signers/key-signer.js';

const pool = (name: string, keys: Hex[], typicalGas: bigint): WalletPool => ({
  name,
  signers: [...new Set(keys)].map(keySigner),
  dailyBudget: null,
  typicalGas,
  sparesStuckWallets: true,
});

/** The same on every chain of the set. */
export const interopPools = ({ relayKeys, claimKeys }: InteropConfig) => ({
  relay: pool(RELAY_POOL, relayKeys, 200_000n),
  claim: pool(CLAIM_POOL, claimKeys, 300_000n),
});
