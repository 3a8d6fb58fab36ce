type RevertWait = 'transmitter_paused' | 'blacklisted' | 'mint_allowance';

/** What a revert means for a transfer. Only an unexplained one spends a retry. */
export type RevertMeaning =
  | { kind: 'settled' }
  | { kind: 'final' | 'reattest'; reason: string }
  | { kind: 'wait'; code: RevertWait; reason: string }
  | { kind: 'unexplained'; reason: string | null };

/** The router's word for every failure of the transmitter. Only the transmitter can say which. */
export const RECEIVE_REVERTED = 'receive reverted';
export const NONCE_USED = 'Nonce already used';
export const EXPIRED = 'Message expired and must be re-signed';

/** These are known within a longer reason too, as a router may put its name before them. */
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
  ['Blacklistable: account is blacklisted', 'blacklisted'],
  ['FiatToken: mint amount exceeds minterAllowance', 'mint_allowance'],
]);

/** `reason` is null for a revert with no data. */
export function classifyRevert(reason: string | null): RevertMeaning {
  if (reason === null) return { kind: 'unexplained', reason };
  if (reason.includes('transfer settled')) return { kind: 'settled' };
  // The mint has happened and the router no longer holds the money.
  if (reason === 'insufficient recovered' || reason.includes(NONCE_USED)) return { kind: 'final', reason: NONCE_USED };
  if (FINAL.has(reason) || FINAL_WITHIN.some((part) => reason.includes(part))) return { kind: 'final', reason };
  if (REATTEST.has(reason)) return { kind: 'reattest', reason };
  const code = WAIT.get(reason);
  return code ? { kind: 'wait', code, reason } : { kind: 'unexplained', reason };
}
