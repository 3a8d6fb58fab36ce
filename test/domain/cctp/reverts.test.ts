import { expect, it } from 'vitest';
import { classifyRevert } from '../../../src/domain/cctp/reverts.js';

it.each([
  // The router's
  'message too short',
  'invalid destinationDomain',
  'invalid destinationCaller',
  'invalid mintRecipient',
  'invalid fee',
  'zero fallback',
  'mint mismatch',
  'receive failed',
  'balance mismatch',
  'nonce not used',
  'zero minted amount',
  'relay fee exceeds max',
  'relay fee too high',
  'Router: invalid mintRecipient',
  // The transmitter's
  'Invalid message: too short',
  'Invalid destination domain',
  'Invalid caller for message',
  'Invalid message version',
  // The messenger's and the minter's
  'Remote TokenMessenger unsupported',
  'Unsupported finality threshold',
  'Invalid burn message: too short',
  'Invalid message body version',
  'Fee equals or exceeds amount',
  'Fee exceeds max fee',
  'Mint token not supported',
])('"%s" is final', (reason) => {
  expect(classifyRevert(reason)).toEqual({ kind: 'final', reason });
});

it.each([
  'Message expired and must be re-signed',
  'Invalid attestation length',
  'Invalid signature order or dupe',
  'Invalid signature: not attester',
])('"%s" needs new bytes from Iris', (reason) => {
  expect(classifyRevert(reason)).toEqual({ kind: 'reattest', reason });
});

it.each([
  ['Pausable: paused', 'transmitter_paused'],
  ['Blacklistable: account is blacklisted', 'blacklisted'],
  ['FiatToken: mint amount exceeds minterAllowance', 'mint_allowance'],
])('"%s" waits as %s', (reason, code) => {
  expect(classifyRevert(reason)).toEqual({ kind: 'wait', code, reason });
});

it.each(['transfer settled', 'Router: transfer settled'])('"%s" is no failure', (reason) => {
  expect(classifyRevert(reason)).toEqual({ kind: 'settled' });
});

it.each(['insufficient recovered', 'Transmitter: Nonce already used'])(
  '"%s" fails as "Nonce already used"',
  (reason) => {
    expect(classifyRevert(reason)).toEqual({ kind: 'final', reason: 'Nonce already used' });
  },
);

it.each([null, '', 'receive reverted', 'Transfer settled', 'hook: invalid fee', 'constructor'])(
  '%j is unexplained',
  (reason) => {
    expect(classifyRevert(reason)).toEqual({ kind: 'unexplained', reason });
  },
);
