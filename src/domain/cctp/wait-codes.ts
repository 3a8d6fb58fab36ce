/** Each wait code names a reason for which a job can stand still. The codes are part of the public API. */
export const WAIT_CODES = {
  attestation: "Circle has not attested the burn yet. The detail is Iris's `delayReason`, if it gave one.",
  burn_not_found: 'Iris does not know the transaction: it is very new, or its hash or domain is wrong.',
  iris_unavailable: 'Iris is failing, or has rate-limited us.',
  reattestation: 'The attestation has expired or is refused on chain, and Iris is asked until it has a new one.',
  below_minimum: "The amount is under the route's `minAmount`, or `MIN_AMOUNT`.",
  gas_limit:
    "The relay would need more gas than the route's `maxGas`, or `MAX_GAS_PER_RELAY`, or three calls to a wrapper were mined and reverted.",
  budget:
    "The chain's `sending.dailyBudget`, or `DAILY_GAS_BUDGET_ETH`, is used up, or that of each client that posted it.",
  xreserve_paused:
    'xReserve would refuse the deposit, for the cause in the detail. After `FALLBACK_HOLD_MS` it falls back.',
  transmitter_paused: "Circle's transmitter, minter or USDC is paused.",
  blacklisted: 'USDC has blacklisted an account that the transfer must pay.',
  mint_allowance: "Circle's minter may not mint: its USDC allowance is used up, or it has been removed.",
  retry: 'A try reverted, and the next one is due soon.',
  queue: 'The transfer is ready, and waits for a wallet with room.',
  paused: 'An operator has paused sending, or is draining every wallet.',
  funds: 'No relayer wallet can pay for the gas.',
  fee_cap:
    "The base fee is over the cap: `MAX_FEE_PER_GAS_GWEI`, the chain's `sending.maxFeePerGasGwei`, or one that an operator has set.",
  node_unavailable: 'No endpoint of the destination gives a usable answer, or no private endpoint takes the relay.',
  signer_unavailable: 'The signer is failing.',
  refused: "The node refuses the transaction. The detail is the node's own words. Tries go on, ever further apart.",
  mining: 'The transaction is sent, and waits for a block and its confirmations.',
  settlement: 'Someone else has settled the transfer, and their transaction is being looked for.',
  other_router: 'The job was made for another router or chain than the one now configured.',
  not_allowed:
    "The route's `allow` lists name neither the sender nor the recipient, and no client of the route has posted it.",
  forwarding:
    "The transfer is left to others for now: to Circle, which was asked to forward it, or for the route's `delayMs`.",
  wrapper_reverts: 'The wrapper reverts, with the reason in the detail. Nothing is minted, and tries go on.',
  hook_fails: 'The hook would fail and the wrapper would mint all the same. A hook cannot run twice, so it is held.',
  not_owner: "Only the wrapper's owner may call it, and that is none of the relayer's wallets.",
  route_removed: 'The route that took the transfer is no longer configured, or no longer takes it.',
  fee_too_low:
    'The most that the burn offers as a relay fee is under the cost of gas, or under the fee that is required.',
} as const;

export type WaitCode = keyof typeof WAIT_CODES;
