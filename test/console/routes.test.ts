import { ZeroHash } from 'ethers';
import { expect, test } from 'vitest';
import { ACCOUNTS } from '../../sandbox/addresses.js';
import { ROUTE_OF } from '../../sandbox/destination.js';
import { ADMIN_TOKEN } from '../support/admin.js';
import { configFile } from '../support/chains.js';
import { createRig } from '../support/rig.js';
import { useChromium } from './support.js';

const { open } = useChromium();
const WHY = '[aria-label=Why]';

test('the console shows routes to Polygon in POL, and mints without a failing hook only after saying so', async () => {
  const { world, start } = await createRig();
  const polygon = await world.chain('polygon');
  await polygon.admin.setHookWrapperOwner(world.relayer.address);
  await polygon.admin.closeHookTarget();
  const terms = { chains: ['polygon'], allow: 'anyone' };
  const CONFIG_FILE = await configFile({
    chains: { polygon: { chainId: polygon.chainId, rpc: [polygon.anvil.url] } },
    cctp: { routes: { payouts: { ...ROUTE_OF.mint, ...terms }, hooks: { ...ROUTE_OF['hook-wrapper'], ...terms } } },
  });
  const { api } = await start({ ADMIN_TOKEN, CONFIG_FILE });
  const { page, sees, follow, press, signIn } = await open(api.url);
  const hooked = world.fabricate({ ...polygon.burnTo('hook-wrapper'), sourceDomain: 0 });
  const payout = world.fabricate({ ...polygon.burnTo('mint'), amount: 7_000_000n });
  await Promise.all([api.post(hooked), api.relay(payout), signIn()]);

  await sees('CCTP to Ethereum and Polygon PoS, on 3 routes');
  await sees('Gas in POL', '[aria-label=Routes] [data-key="payouts 137"]');
  await sees('Polygon PoS', '[data-key="hooks 137 hook_fails"]');

  await follow('Hook fails');
  await follow(hooked.txHash.slice(0, 8));
  await sees('100.00 USDC from Ethereum to Polygon PoS', 'h1');
  await sees('On route hooks, to Polygon PoS', WHY);
  await press('Release');
  await sees('The hook will never run', 'dialog');
  await polygon.anvil.setBalance(world.relayer.address, 0n);
  await press('Mint without the hook');
  await sees('where gas is paid in POL', WHY);
  await sees('No wallet can pay for gas on Polygon PoS', '#notices');
  await polygon.anvil.setBalance(world.relayer.address, 5n * 10n ** 18n);
  await sees('Minted without its action', WHY);
  expect(await polygon.hookRuns(ZeroHash)).toBe(0);

  await sees(ACCOUNTS.payee, '[data-key=Recipient]');
  const figures = await page.locator('.figures').innerText();
  expect(figures).toMatch(/Received\s+100.00 USDC.*Gas paid\s+0\.\d+ POL/s);
  const { txHash } = (await polygon.arrivals()).find(({ nonce }) => nonce === hooked.nonce);
  const links = await page.locator('a[target]').evaluateAll((all) => all.map(({ href }) => href));
  expect(links).toContain(`https://polygonscan.com/tx/${txHash}`);
  const elsewhere = links.filter((link) => !link.startsWith('https://polygonscan.com/'));
  expect(elsewhere).toEqual([`https://etherscan.io/tx/${hooked.txHash}`]);

  await page.goto(`${api.url}/console#/jobs?waitingFor=funds`);
  await sees('No job waits for this reason now');
  expect(await page.locator(WHY).count()).toBe(0);

  await follow('Jobs');
  await sees('Minted without its action', `[data-key="0 ${hooked.txHash}"]`);
  const row = await page.locator(`[data-key="6 ${payout.txHash}"]`).innerText();
  expect(row).toMatch(/Base\s+Polygon PoS\s+payouts\s+Confirmed\s+Minted\s+7.00 USDC/);

  await follow('Wallets');
  await sees('100 ETH', 'table');
  await page.getByLabel('Chain').getByRole('link', { name: 'Polygon PoS' }).click();
  await sees(' POL', 'table');
});
