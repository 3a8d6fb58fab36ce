import { expect, test } from 'vitest';
import {
  afterSend,
  bestSendAnswer,
  classifySendError,
  isKeptRefusing,
} from '../../../src/domain/sending/send-result.js';

/** The words of geth, reth, Erigon, Nethermind, Besu, Parity, Arbitrum, Sei, Monad, proxyd and anvil. */
const WORDS = {
  accepted: [
    'already known',
    'AlreadyKnown',
    'Known transaction',
    'existing txn with same hash',
    'transaction already imported',
    'same hash was already imported',
    'tx already exists in cache',
  ],
  nonce_used: ['nonce too low', 'OldNonce', 'nonce is too low', 'invalid transaction nonce'],
  nonce_ahead: [
    'nonce too high',
    'NonceGap',
    'nonce too far in future',
    'too distant from current sender nonce',
    'invalid transaction with a lower nonce exists',
  ],
  replacement_underpriced: [
    'replacement transaction underpriced',
    'could not replace existing tx',
    'ReplacementNotAllowed',
  ],
  underpriced: [
    'transaction underpriced',
    'transaction gas price below minimum',
    'FeeTooLow',
    'FeeTooLowToCompete',
    'underpriced',
    'fee too low',
    'Gas price below configured minimum gas price',
    'priority fee below minimum',
    'max fee per gas less than block base fee',
    'Gas price below current base fee',
  ],
  no_funds: [
    'insufficient funds',
    'Insufficient funds for gas * price + value',
    'InsufficientFunds',
    'Upfront cost exceeds',
    'Upfront gas cost exceeds',
    'Signer had insufficient balance',
  ],
  pool_full: [
    'txpool is full',
    'account limit exceeded',
    'future transaction tries to replace pending',
    'sub-pool is full',
    'spammer',
    'queue full',
  ],
  restricted: [
    'in-flight transaction limit reached for delegated accounts',
    'gapped-nonce tx from delegated accounts',
    'delegation nonce gap',
    'address already reserved',
    'authority already reserved',
  ],
  fee_ceiling: ['exceeds the configured cap', 'Transaction fee cap exceeded'],
  invalid: [
    'exceeds block gas limit',
    'transaction gas limit too high',
    'gas limit too high',
    'exceeds max transaction gas limit',
    'gas limit is too high',
    'gas limit reached',
    'GasLimitExceeded',
    'Transaction gas limit cap exceeded',
    'intrinsic gas too high',
    'intrinsic gas too high -- tx.gas_limit > env.block.gas_limit',
    'intrinsic gas too high -- tx.gas_limit > env.cfg.tx_gas_limit_cap',
    'intrinsic gas too low',
    'Intrinsic gas exceeds gas limit',
    'insufficient gas for floor data gas cost',
    'oversized data',
    'transaction filtered out',
    'transaction too large',
    'max priority fee per gas higher than max fee per gas',
  ],
  misconfigured: [
    'invalid sender',
    'invalid chain id',
    'invalid chain id for signer',
    'Wrong chainId',
    'only replay-protected',
    'transaction type not supported',
  ],
  throttled: ['over rate limit', 'sender is over rate limit', 'Too Many Requests'],
  unknown: ['sequencer temporarily not available', 'node is syncing', 'request timed out'],
  refused: ['unknown transaction', 'something new', ''],
};

const CASES = Object.entries(WORDS).flatMap(([result, messages]) => messages.map((message) => [message, result]));

test.each(CASES)('"%s" means %s, in any case and with details around it', (message, result) => {
  for (const text of [message, message.toUpperCase(), `rpc error: ${message}: have 1, want 2`]) {
    expect(classifySendError(text)).toBe(result);
  }
});

test('a revert is a plain refusal, whatever it quotes', () => {
  for (const [message] of CASES) expect(classifySendError(`execution reverted: ${message}`)).toBe('refused');
});

test.each([
  [['no_funds', 'accepted', 'unknown'], 'accepted'],
  [['invalid', 'unknown'], 'invalid'],
  [['invalid', 'underpriced'], 'underpriced'],
  [['invalid', 'invalid'], 'invalid'],
  [[], 'unknown'],
])('the answers %j stand as %s', (results, best) => {
  const answers = results.map((result) => ({ result, words: `said ${result}` }));
  expect(bestSendAnswer(answers)).toEqual({ result: best, words: results.length > 0 ? `said ${best}` : null });
});

/** The answers come a second apart. */
const lastOf = (results) =>
  results.reduce((last, result, index) => afterSend(last, { result, words: `words ${index}` }, index * 1000), null);
const refused = (times) => Array(times).fill('refused');

test('a run of refusals keeps its start and its latest words through an outage', () => {
  expect(lastOf(['accepted', 'refused', 'unknown', 'invalid', 'throttled'])).toEqual({
    result: 'throttled',
    at: 4000,
    refusals: { count: 2, since: 1000, words: 'words 3' },
  });
});

test.each([
  [[], 0, false],
  [['invalid'], 0, false],
  [['invalid', 'invalid'], 60_000, true],
  [['invalid', 'unknown', 'invalid'], 0, true],
  [['invalid', 'invalid', 'unknown'], 0, false],
  [['invalid', 'pool_full', 'invalid'], 0, false],
  [refused(4), 0, false],
  [refused(5), 4000, true],
  [refused(5), 4001, false],
])('after %j, with a patience of %i ms, nodes keep refusing the bytes: %s', (results, patienceMs, expected) => {
  expect(isKeptRefusing(lastOf(results), patienceMs)).toBe(expected);
});
