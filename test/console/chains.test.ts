import { expect, test } from 'vitest';
import { freePort } from '../../sandbox/process.js';
import { ADMIN_TOKEN } from '../support/admin.js';
import { startFollowing, startHyperlaneChain } from '../support/chains.js';
import { useChromium } from './support.js';

const { open } = useChromium();

test('with CCTP off, on the operations port and under the lowest rate limit, it shows chains and rewinds one', async () => {
  const [a, b] = await Promise.all([startHyperlaneChain(1001), startHyperlaneChain(1002)]);
  const [sent, other] = [await a.dispatch(b.domain), await a.dispatch(4_000_000_000)];
  const port = await freePort();
  const { api } = await startFollowing(
    { chains: { alpha: a.entry, beta: { ...b.entry, finality: 2 } } },
    { ADMIN_TOKEN, OPS_PORT: String(port), API_RATE_LIMIT_PER_SECOND: '1' },
  );
  expect((await api.request('/chains')).status).toBe(200);
  const { page, sees, press, follow, signIn } = await open(`http://127.0.0.1:${port}`);
  await signIn();
  await sees('Following', 'table');
  expect(await page.locator('#tabs a').allInnerTexts()).toEqual(['Chains', 'Hyperlane', 'Admin log']);

  const { blockNumber } = await b.deliver(sent);
  await b.anvil.mine(5);
  const delivered = Number(blockNumber);
  await expect.poll(() => page.locator('tr[data-key="1002"] [data-label=Final]').innerText()).toBe(`${delivered + 3}`);
  await b.anvil.reorg(6);
  await sees('Halted', 'table');
  await press('Rewind');
  await page.getByLabel('Last block to keep').fill('1000');
  await press('Rewind chain');
  await sees('toBlock must be below', 'dialog');
  await sees('beta is halted', '#notices');
  await page.getByLabel('Last block to keep').fill(String(delivered - 1));
  await press('Rewind chain');
  await sees('Rewound by an operator', 'table');

  await follow('Hyperlane');
  await sees('domain 4000000000', 'table');
  const search = async (text) => {
    await page.getByRole('searchbox').fill(text);
    await page.keyboard.press('Enter');
  };
  await search('alpha');
  await sees('No message matches');
  await search(` https://explorer.example/tx/${sent.receipt.transactionHash.slice(2)}/logs?tab=1 `);
  await sees(sent.id.slice(0, 8), 'table');
  expect(await page.locator('table').innerText()).not.toContain(other.id.slice(0, 8));
  await follow(sent.id.slice(0, 8));
  for (const text of ['Dispatched on alpha', 'Delivered on beta', 'Delivery undone by a reorg'])
    await sees(text, '.timeline');
});
