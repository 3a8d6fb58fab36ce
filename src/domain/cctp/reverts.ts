type RevertWait = 'transmitter_paused' | 'blacklisted' | 'mint_allowance' | 'wrapper_reverts' | 'not_owner';

/** What a revert means for a transfer. Only an unexplained one spends a retry. */
export type RevertMeaning =
  | { kind: 'settled' }
  | { kind: 'final' | 'reattest'; reason: string }
  | { kind: 'wait'; code: RevertWait; reason: string }
  | { kind: 'unexplained'; reason: string | null };

/** The router gives this revert reason for every failure of the transmitter, and so hides the real cause. */
export const RECEIVE_REVERTED = 'receive reverted';
export const NONCE_USED = 'Nonce already used';
export const SETTLED = 'transfer settled';
export const BLACKLISTED = 'Blacklistable: account is blacklisted';
export const EXPIRED = 'Message expired and must be re-signed';

/** These final revert reasons also match inside a longer text, as a router may put its name before them. */
const FINAL_WITHIN = ['invalid destinationDomain', 'invalid destinationCaller', 'invalid mintRecipient'];

const FINAL = new Set([
  'message too short',
  'invalid fee',
  'zero fallback',
  'mint mismatch',
  'receive failed',
  'balance mismatch',
  'nonce not used',
  'zero minted amount',
  'relay fee exceeds max',
  'relay fee too high',
  'Invalid message: too short',
  'Invalid destination domain',
  'Invalid caller for message',
  'Invalid message version',
  'Remote TokenMessenger unsupported',
  'Unsupported finality threshold',
  'Invalid burn message: too short',
  'Invalid message body version',
  'Fee equals or exceeds amount',
  'Fee exceeds max fee',
  'Mint token not supported',
]);

const REATTEST = new Set([
  EXPIRED,
  'Invalid attestation length',
  'Invalid signature order or dupe',
  'Invalid signature: not attester',
]);

const WAIT = new Map<string, RevertWait>([
  ['Pausable: paused', 'transmitter_paused'],
  [BLACKLISTED, 'blacklisted'],
  ['FiatToken: caller is not a minter', 'mint_allowance'],
  ['Local minter is not set', 'mint_allowance'],
  ['FiatToken: mint amount exceeds minterAllowance', 'mint_allowance'],
]);

/** `reason` is null for a revert with no data. */
export function classifyRevert(reason: string | null): RevertMeaning {
  if (reason === null) return { kind: 'unexplained', reason };
  if (reason.includes(SETTLED)) return { kind: 'settled' };
  // Either reason means that the USDC was already minted and the router no longer holds it.
  if (reason === 'insufficient recovered' || reason.includes(NONCE_USED)) return { kind: 'final', reason: NONCE_USED };
  if (FINAL.has(reason) || FINAL_WITHIN.some((part) => reason.includes(part))) return { kind: 'final', reason };
  if (REATTEST.has(reason)) return { kind: 'reattest', reason };
  const code = WAIT.get(reason);
  return code ? { kind: 'wait', code, reason } : { kind: 'unexplained', reason };
}
