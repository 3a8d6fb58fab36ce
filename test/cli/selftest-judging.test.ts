import { expect, test } from 'vitest';
import { transferIdOf } from '../../src/domain/cctp/message.js';
import { messageDifferences, messagesSurprises } from '../../src/domain/cctp/selftest/iris-surprises.js';
import { judgeBalance, judgeDelivery, judgeReport } from '../../src/domain/cctp/selftest/judge.js';
import { networkRefusal } from '../../src/domain/cctp/selftest/networks.js';
import { addressToWord, uint } from '../../src/domain/hex.js';

test.each([
  [84532, 421614, false, null],
  [31338, 31339, false, null],
  [8453, 42161, true, null],
  [8453, 42161, false, 'Base (chain id 8453) is a mainnet'],
  [31338, 1, false, 'Ethereum (chain id 1) is a mainnet'],
  [8453, 31339, true, 'which is a local chain'],
  [84532, 777, false, 'Chain 777 is not known'],
  [8453, 421614, true, 'can never arrive'],
  [84532, 84532, true, 'are both'],
])('from chain %i to %i, with mainnets allowed: %s', (source, destination, allowed, refusal) => {
  expect(networkRefusal(source, destination, allowed)).toEqual(refusal && expect.stringContaining(refusal));
});

const pending = { status: 'pending_confirmations', message: null, attestation: 'PENDING' };

test.each([
  [404, { error: 'Message not found' }, []],
  [200, { messages: [pending] }, []],
  [404, '<html>', ['HTTP 404: "<html>"']],
  [404, { error: 'No', code: 7 }, ['Unknown field "code" in the error: 7']],
  [200, { messages: [{ ...pending, status: 'frozen' }] }, ['Unknown status "frozen"']],
  [200, { messages: [{ ...pending, delayReason: 'insufficient_fee' }] }, ['The burn is delayed: "insufficient_fee"']],
  [200, { messages: [{ ...pending, status: 'complete' }] }, ['A complete entry lacks its message or its attestation']],
  [200, { messages: [] }, ['0 messages are listed for one burn']],
])('what is new in HTTP %i %j', (status, body, surprises) => {
  expect(messagesSurprises(status, body)).toEqual(surprises);
});

const [SENDER, PAYEE] = ['1', '2'].map((digit) => `0x${digit.repeat(40)}`);
const message = { sourceDomain: 6, destinationDomain: 3, nonce: uint(7) };
const burn = { amount: 100n, maxFee: 2n, hookData: '0x', feeExecuted: 0n };
const sent = { message, burn: { ...burn, messageSender: addressToWord(SENDER), mintRecipient: addressToWord(PAYEE) } };
const settlement = { outcome: 'minted', minted: 99n, received: 99n, deposit: null };

test('Iris may fill in the nonce and the fee, and change nothing else', () => {
  const attested = { message: { ...message, nonce: uint(8) }, burn: { ...sent.burn, feeExecuted: 1n, amount: 5n } };
  expect(messageDifferences(sent, attested)).toEqual(['amount is 5, and we sent 100']);
});

test.each([
  ['ok', -100n, 0n],
  ['ok', -103n, 3n],
  ['failed', -101n, 0n],
  ['failed', -99n, 3n],
  ['skipped', null, 0n],
])('a burn of 100 is %s with a change of %s and gas of %s', (result, change, gas) => {
  expect(judgeBalance('source balance', SENDER, change, -100n, gas).result).toBe(result);
});

test.each([
  ['mint', 'shows minted', 'ok', settlement],
  ['mint', 'did not deliver', 'failed', null],
  ['mint', '0 USDC was minted', 'failed', { ...settlement, minted: 0n }],
  ['hook-wrapper', 'minted, not executed', 'failed', settlement],
  ['xreserve', 'fallback, not forwarded', 'failed', { ...settlement, outcome: 'fallback' }],
  ['xreserve', 'no deposit', 'failed', { ...settlement, outcome: 'forwarded' }],
])('a delivery on a route of kind %s: %s', (kind, detail, result, found) => {
  expect(judgeDelivery(kind, sent, found)).toMatchObject({ result, detail: expect.stringContaining(detail) });
});

test.each([
  ['transferId', uint(1)],
  ['outcome', 'executed'],
  ['amount', 99n],
  ['amountReceived', 100n],
  ['sender', PAYEE],
  ['recipient', SENDER],
  ['destinationDomain', 0],
])('a wrong %s is a misreport', (field, value) => {
  const job = { status: 'confirmed', outcome: 'minted', ethTxHash: uint(9) };
  const honest = {
    ...{ ...job, transferId: transferIdOf(message), destinationTxHash: uint(9), destinationDomain: 3 },
    ...{ sender: SENDER, recipient: PAYEE, remoteRecipient: null, amount: 100n, amountReceived: 99n },
  };
  expect(judgeReport(job, honest, sent, settlement).result).toBe('ok');
  expect(judgeReport(job, { ...honest, [field]: value }, sent, settlement)).toMatchObject({
    result: 'failed',
    detail: expect.stringContaining(`${field} is reported as ${value}`),
  });
});
