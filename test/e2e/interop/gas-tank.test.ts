import { parseEther } from 'ethers';
import { expect, test } from 'vitest';
import { CLAIMER, startPair, startRelayer } from './support.js';

test('a message that a tank has authorized is relayed, and its refund is claimed', async () => {
  const [a, b] = await startPair();
  const { reaches } = await startRelayer([a, b]);
  await a.deposit(parseEther('1'));
  const sent = await a.send(902);
  await reaches(sent, { waitingFor: { code: 'sponsorship' } });
  await a.authorize([sent.hash]);

  await reaches(sent, { status: 'relayed', refund: { status: 'claimed' } });
  expect(await b.relayedHashes()).toEqual([sent.hash]);
  expect((await a.tank.events('Claimed')).map(({ args }) => args.claimer)).toEqual([CLAIMER.address]);
});
