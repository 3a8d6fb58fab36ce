import { parseEther, Transaction } from 'ethers';
import { expect, test } from 'vitest';
import { ACCOUNTS } from '../../../sandbox/addresses.js';
import { StandIn } from '../../../sandbox/contracts.js';
import { calls } from '../../support/interop-contracts.js';
import { RELAYERS, startPair, startRelayer } from './support.js';

const SEND = 'eth_sendRawTransaction';

test('a message that the gateway refuses for its size fails with that reason, and its wallet goes on', async () => {
  const [a, b] = await startPair();
  const relayer = await startRelayer([a, b], { sponsored: 'all', relayKeys: [RELAYERS[0].privateKey] });
  b.proxy.inject({ method: SEND, when: ({ params }) => params[0].length > 131_072, answer: { http: { status: 413 } } });
  const large = await a.send(902, calls.ping(1) + '00'.repeat(70_000));
  await relayer.reaches(large, { status: 'failed', error: expect.stringContaining('HTTP 413') });
  await relayer.reaches(await a.send(902, calls.ping(2)), 'relayed');
  expect(await b.spent()).toBe(3);
});

test('a wallet that can pay for gas but not the L1 fee gets no message, and that fee is set aside', async () => {
  const [a, b] = await startPair();
  const oracle = new StandIn('GasPriceOracle', '0x420000000000000000000000000000000000000F');
  await b.anvil.rpc('anvil_setCode', oracle.address, oracle.artifact.code);
  await b.anvil.transact({ from: ACCOUNTS.deployer, ...oracle.call('setPrices', parseEther('0.0001'), 1000) });
  const [poor] = RELAYERS;
  await b.anvil.setBalance(poor.address, parseEther('0.02'));
  const error = { code: -32000, message: 'insufficient funds for gas * price + value' };
  const when = ({ params }) => Transaction.from(params[0]).from === poor.address;
  const refusals = b.proxy.inject({ method: SEND, when, answer: { error } });

  const relayer = await startRelayer([a, b], { sponsored: 'all' });
  const sent = [];
  for (const tag of [1, 2, 3, 4]) sent.push(await a.send(902, calls.ping(tag)));
  for (const message of sent) await relayer.reaches(message, 'relayed');
  expect(refusals.hits).toBe(0);
  const [{ least }] = await relayer.query('SELECT min(rollup_fee) AS least FROM sender_attempt');
  expect(BigInt(least)).toBeGreaterThan(parseEther('0.05'));
});
