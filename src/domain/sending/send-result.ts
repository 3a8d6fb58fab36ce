/** What a node's answer to a broadcast means, most hopeful first. It is a hint, never proof. */
export const SEND_RESULTS = [
  'accepted',
  'nonce_used',
  'replacement_underpriced',
  'unknown',
  'throttled',
  'pool_full',
  'nonce_ahead',
  'underpriced',
  'restricted',
  'no_funds',
  'fee_ceiling',
  'misconfigured',
  'invalid',
] as const;

export type SendResult = (typeof SEND_RESULTS)[number];

// In order: revert text can hold any of the later phrases, and some phrases hold others.
const MEANINGS: [RegExp, SendResult][] = [
  [/revert/, 'unknown'],
  [
    /already ?known|\bknown transaction|existing txn with same hash|already imported|already exists in cache/,
    'accepted',
  ],
  [/delegated accounts|delegation nonce gap|(address|authority) already reserved/, 'restricted'],
  [/nonce (is )?too low|oldnonce|invalid transaction nonce/, 'nonce_used'],
  [/nonce too (high|far)|noncegap|too distant from current sender nonce|with a lower nonce exists/, 'nonce_ahead'],
  [/replacement transaction underpriced|could not replace existing|replacementnotallowed/, 'replacement_underpriced'],
  [
    /underpriced|fee ?too ?low|below (configured )?minimum|less than block base fee|below current base fee/,
    'underpriced',
  ],
  [/insufficient ?funds|upfront (gas )?cost exceeds|insufficient balance/, 'no_funds'],
  [/pool is full|account limit exceeded|tries to replace pending|spammer|queue full/, 'pool_full'],
  [/exceeds the configured cap|fee cap exceeded/, 'fee_ceiling'],
  [/exceeds (block|max transaction) gas limit|gas limit (is )?too high|gas limit reached|gaslimitexceeded/, 'invalid'],
  [/gas limit cap exceeded|intrinsic gas (too|exceeds)|floor data gas|oversized data|transaction too large/, 'invalid'],
  [/max priority fee per gas higher than max fee/, 'invalid'],
  [/invalid (sender|chain id)|wrong chainid|only replay-protected|transaction type not supported/, 'misconfigured'],
  [/rate.?limit|too many requests|request (limit|count)|compute units|capacity/, 'throttled'],
];

/** By words alone: one client's code for a gas limit is another's for throttling. */
export function classifySendError(message: string): SendResult {
  const text = message.toLowerCase();
  return MEANINGS.find(([pattern]) => pattern.test(text))?.[1] ?? 'unknown';
}

/** One node that holds a transaction is enough, so the most hopeful answer stands for all. */
export function bestSendResult(results: SendResult[]): SendResult {
  return SEND_RESULTS.find((result) => results.includes(result)) ?? 'unknown';
}
