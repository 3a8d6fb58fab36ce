import { expect, test } from 'vitest';
import { useChromium } from './support.js';

const { startConsole } = useChromium();

test('the console pauses, resumes, drains and sets the fee cap, each after asking where it must', async () => {
  const { world, admin, page, sees, press, follow, doubleClick } = await startConsole({}, { hash: '#/wallets' });
  for (const text of [world.relayer.address, '100 ETH']) await sees(text, 'table');

  await press('Pause sending');
  await press('Go back');
  await press('Pause sending');
  await press('Pause');
  await sees('Sending is paused', '#notices');
  await doubleClick('Resume sending', () => sees('Ready', 'table'));
  expect(await page.locator('dialog').count()).toBe(0);

  await press('Drain');
  await sees('It is the last working wallet', 'dialog');
  await press('Drain wallet');
  await sees('Drained', 'table');
  await sees('Every wallet is drained on Ethereum', '#notices');
  await page
    .getByRole('button', { name: 'Resume', exact: true })
    .evaluate((button) => [button.click(), button.click()]);
  await sees('Ready', 'table');

  async function setCap(text) {
    await page.getByLabel('Fee cap in gwei').fill(text);
    await press('Set fee cap');
  }
  await press('Change fee cap');
  await setCap('lots');
  await sees('Invalid maxFeePerGasGwei', 'dialog');
  await setCap('350.5');
  await sees('350.5 gwei', '.stats');
  await press('Change fee cap');
  await setCap('');
  await sees('As configured', '.stats');

  await press('Change fee cap');
  await press('Set fee cap');
  await page.locator('dialog').waitFor({ state: 'detached' });
  expect(await admin.read('wallets')).toMatchObject({ feeCapOverridden: false });

  const done = (await admin.read('actions')).items.map(({ action }) => action).reverse();
  expect(done).toEqual(['pause', 'resume', 'drain_wallet', 'resume_wallet', ...Array(3).fill('set_fee_cap')]);

  // The base fee and the tip together are over this cap, but the base fee alone is not.
  await world.ethereum.rpc('anvil_setNextBlockBaseFeePerGas', '0x1');
  await world.ethereum.mine();
  await admin.put('fee-cap', { maxFeePerGasGwei: 0.000001 });
  await sees('The tip is lowered to fit the cap', '.stats');
  await world.ethereum.setBalance(world.relayer.address, 0n);
  await sees('Out of ETH', 'table');
  await sees('No wallet can pay for gas on Ethereum', '#notices');
  expect(await page.locator('#notices').innerText()).not.toContain('over the fee cap');

  await follow('Overview');
  await follow('Wallets');
  await press('Pause sending');
  await page.goBack();
  await page.locator('dialog').waitFor({ state: 'detached' });
});
