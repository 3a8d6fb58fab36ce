import { parseEther } from 'ethers';
import { expect, test } from 'vitest';
import { startPair, startRelayer } from '../e2e/interop/support.js';
import { calls } from '../support/interop-contracts.js';
import { startReceiver } from '../support/push.js';
import { useChromium } from './support.js';

const { open } = useChromium();

test('the console explains interop messages, mends them, and pauses one chain of two', async () => {
  const [a, b] = await startPair();
  const early = await a.send(902);
  const { transactionHash } = await b.relay(early);
  await a.anvil.mine();
  a.entry.startBlock = early.id.blockNumber + 1;
  const receiver = await startReceiver();
  receiver.answer = ({ type }) => (type === 'interop.refund_claimed' ? 410 : 204);
  const { baseUrl, admin, reaches } = await startRelayer([a, b], { maxRetries: 0, webhook: receiver.config });
  await a.deposit(parseEther('1'));
  const [parent, broken, unpaid] = await a.sendMany([
    [902, calls.send([901, calls.ping()])],
    [902, calls.fail()],
    [902, calls.ping()],
  ]);
  await a.authorize([parent.hash, broken.hash]);
  const { page, signIn, sees, press, follow } = await open(baseUrl);
  const search = async (text) => {
    await page.getByLabel('Search messages').fill(text);
    await page.keyboard.press('Enter');
  };
  const short = ({ hash }) => hash.slice(0, 8);
  await signIn();

  await reaches(parent, { refund: { status: 'claimed' } });
  await reaches(broken, 'failed');
  await sees('Refund claimed');
  await follow('Nobody pays');
  await sees('Only messages waiting for sponsorship');
  expect(await page.locator('tbody tr').count()).toBe(1);
  await follow(short(unpaid));
  await press('Cancel');
  await press('Cancel message');
  await sees('cancelled', '.callout');

  await follow('Interop');
  await search(broken.hash);
  await sees('With this hash');
  await follow(short(broken));
  await sees('Reverted', '[aria-label=Attempts]');
  await sees('resendMessage on the source chain also starts it again', '.callout');
  await b.anvil.transact(b.target.call('setMended', true));
  await press('Retry');
  await sees('Relayed', 'h1');

  await follow('Interop');
  await search(parent.txHash);
  await sees('Sent in this transaction');
  await follow(short(parent));
  await sees('Depth 1', '[aria-label="Root and children"]');
  await sees('Refund claimed', '[aria-label="Relay and refund"]');
  await follow('on chain-901');
  await sees('1 ETH', '[data-key=Deposited]');

  await follow('Interop');
  await search(transactionHash);
  await sees('Send not indexed');
  await follow(short(early));
  await sees('Its send is not indexed', '.callout');

  await follow('Interop');
  await follow('See failed deliveries');
  await sees('HTTP 410', 'table');

  await follow('Wallets');
  await follow('Chain 902');
  await sees('They pay for gas on chain 902');
  await sees('interop-claim', 'table');
  await press('Pause sending');
  await press('Pause');
  await sees('Sending is paused on chain 902', '#notices');
  expect(await admin.read('wallets?chainId=901')).toMatchObject({ paused: false });
});
