import { expect, test } from 'vitest';
import { useChromium } from './support.js';

const { startConsole } = useChromium();

test('the console pauses, resumes, drains and sets the fee cap, each after asking where it must', async () => {
  const { world, admin, page, sees, press } = await startConsole({}, { hash: '#/wallets' });
  for (const text of [world.relayer.address, '100 ETH']) await sees(text, 'table');

  await press('Pause sending');
  await press('Go back');
  await press('Pause sending');
  await press('Pause');
  await sees('Sending is paused', '#notices');
  await press('Resume sending');
  await sees('Ready', 'table');

  await press('Drain');
  await sees('It is the last working wallet', 'dialog');
  await press('Drain wallet');
  await sees('Drained', 'table');
  await press('Resume');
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

  const done = (await admin.read('actions')).items.map(({ action }) => action).reverse();
  expect(done).toEqual(['pause', 'resume', 'drain_wallet', 'resume_wallet', 'set_fee_cap', 'set_fee_cap']);
});
