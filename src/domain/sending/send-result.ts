/** A node's answer to a broadcast is a hint, never proof. The results are listed from the most hopeful to the least. */
export const SEND_RESULTS = [
  'accepted',
  'nonce_used',
  'replacement_underpriced',
  'throttled',
  'pool_full',
  'nonce_ahead',
  'underpriced',
  'restricted',
  'no_funds',
  'fee_ceiling',
  'misconfigured',
  'refused',
  'invalid',
  'unknown',
] as const;

export type SendResult = (typeof SEND_RESULTS)[number];

export interface SendAnswer {
  result: SendResult;
  /** What the node said, with secrets and signed bytes taken out. */
  words: string | null;
}

export interface LastSend {
  result: SendResult;
  at: number;
  /** The unbroken run of answers that have refused this very transaction. */
  refusals?: { count: number; since: number; words: string };
}

// The order of the patterns matters: a revert's text can hold any later phrase, and some phrases hold others.
const MEANINGS: [RegExp, SendResult][] = [
  [/revert/, 'refused'],
  [
    /already ?known|\bknown transaction|existing txn with same hash|already imported|already exists in cache|already in the txpool/,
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
  [/insufficient ?funds|enough funds|upfront (gas )?cost exceeds|insufficient balance/, 'no_funds'],
  [/pool is full|account limit exceeded|tries to replace pending|spammer|queue full/, 'pool_full'],
  [/exceeds the configured cap|fee cap exceeded/, 'fee_ceiling'],
  [/exceeds (block|max transaction) gas limit|gas limit (is )?too high|gas limit reached|gaslimitexceeded/, 'invalid'],
  [/gas limit cap exceeded|intrinsic gas (too|exceeds)|floor data gas|oversized data|transaction too large/, 'invalid'],
  [/max priority fee per gas higher than max fee/, 'invalid'],
  [/transaction filtered out|transaction rejected|(request|body|entity|payload) too large/, 'invalid'],
  [/invalid (sender|chain id)|wrong chainid|only replay-protected|transaction type not supported/, 'misconfigured'],
  [/rate.?limit|too many (requests|calls)|request (limit|count|rate)|compute units|capacity/, 'throttled'],
  [/throttl|slow down|quota|per sec|\/sec|\brps\b/, 'throttled'],
  [/temporarily (not |un)available|node is syncing|time(d )?out|deadline exceeded|no backends? /, 'unknown'],
];

/** Classifies a refusal by its words alone, because one client's error code for gas is another's for throttling. */
export function classifySendError(message: string): SendResult {
  const text = message.toLowerCase();
  return MEANINGS.find(([pattern]) => pattern.test(text))?.[1] ?? 'refused';
}

/** Picks the most hopeful of several nodes' answers, because one node that holds a transaction is enough. */
export function bestSendAnswer(answers: SendAnswer[]): SendAnswer {
  const rank = ({ result }: SendAnswer) => SEND_RESULTS.indexOf(result);
  return answers.toSorted((a, b) => rank(a) - rank(b))[0] ?? { result: 'unknown', words: null };
}

export const refusesTheBytes = (result: SendResult): boolean => ['refused', 'invalid', 'fee_ceiling'].includes(result);

/** Records the answer to a broadcast. A missing answer neither adds to a run of refusals nor ends it. */
export function afterSend(last: LastSend | null, { result, words }: SendAnswer, now: number): LastSend {
  const run = last?.refusals;
  if (refusesTheBytes(result)) {
    const refusals = { count: (run?.count ?? 0) + 1, since: run?.since ?? now, words: words ?? result };
    return { result, at: now, refusals };
  }
  const isUnanswered = result === 'unknown' || result === 'throttled';
  return run && isUnanswered ? { result, at: now, refusals: run } : { result, at: now };
}

/** Says whether nodes keep refusing a transaction. A known refusal must come twice; an unknown one gets more time. */
export function isKeptRefusing(last: LastSend | null, patienceMs: number): boolean {
  if (!last?.refusals || !refusesTheBytes(last.result)) return false;
  const { count, since } = last.refusals;
  return last.result === 'invalid' ? count >= 2 : count >= 5 && last.at - since >= patienceMs;
}
