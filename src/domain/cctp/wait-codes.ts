/** Every reason for which a job can stand still. The codes are public interface. */
export const WAIT_CODES = {
  attestation: "Circle has not attested the burn yet. The detail is Iris's `delayReason`, if it gave one.",
  burn_not_found: 'Iris does not know the transaction: it is very new, or its hash or domain is wrong.',
  iris_unavailable: 'Iris is failing, or has rate-limited us.',
  reattestation: 'The attestation has expired or is refused on chain, and Iris has been asked for a new one.',
  below_minimum: 'The amount is under `MIN_AMOUNT`.',
  gas_limit: 'The relay would need more gas than `MAX_GAS_PER_RELAY`.',
  budget: '`DAILY_GAS_BUDGET_ETH` is used up.',
  xreserve_paused: 'xReserve, or its remote domain, is paused. After `FALLBACK_HOLD_MS` the transfer falls back.',
  transmitter_paused: "Circle's transmitter, minter or USDC is paused.",
  blacklisted: 'USDC has blacklisted an account that the transfer must pay.',
  mint_allowance: "The minter's USDC allowance is used up until Circle raises it.",
  retry: 'A try reverted, and the next one is due soon.',
  queue: 'The transfer is ready, and waits for a wallet with room.',
  paused: 'An operator has paused sending, or is draining every wallet.',
  funds: 'No relayer wallet can pay for the gas.',
  fee_cap: 'The base fee is over the cap: `MAX_FEE_PER_GAS_GWEI`, or one that an operator has set.',
  node_unavailable: 'No Ethereum endpoint gives a usable answer.',
  signer_unavailable: 'The signer is failing.',
  mining: 'The transaction is sent, and waits for a block and its confirmations.',
  other_router: 'The job was made for another router or chain than the one now configured.',
} as const;

export type WaitCode = keyof typeof WAIT_CODES;
