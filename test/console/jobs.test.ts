import { AbiCoder, concat } from 'ethers';
import { describe, expect, test } from 'vitest';
import { burnUrl, sourceName } from '../../console/lanes/cctp/sources.js';
import { SOURCE_DOMAINS } from '../../src/domain/cctp/domains.js';
import { useChromium } from './support.js';

const { startConsole } = useChromium();
const WHY = '[aria-label=Why]';

describe('jobs in the console', () => {
  test('a stuck one is found, explained and released, and is then relayed on chain', async () => {
    const { world, api, page, sees, follow, press, sent, expectRelayedOnce } = await startConsole({
      MIN_AMOUNT: '5000000',
    });
    await sees('Nothing is waiting');
    const burn = world.fabricate({ amount: 1_250_000n });
    await api.post(burn);

    await follow('Below the minimum');
    await follow(burn.txHash.slice(0, 8));
    await sees('1.25 USDC from Base', 'h1');
    await sees('The amount is under MIN_AMOUNT', WHY);
    await press('Release');
    await sees('You pay its gas', 'dialog');
    expect(await sent()).toEqual([]);
    await press('Release job');

    await sees('Forwarded', WHY);
    const [{ txHash }] = await expectRelayedOnce([burn]);
    await sees('Released by an operator', '.timeline');
    await sees('Succeeded', 'table');
    const links = await page.locator('a[target]').evaluateAll((all) => all.map(({ href }) => href));
    expect(links).toContain(`https://basescan.org/tx/${burn.txHash}`);
    expect(links).toContain(`https://etherscan.io/tx/${txHash}`);

    await page.reload();
    await sees('Forwarded', WHY);
    await follow('Overview');
    await page.getByRole('img', { name: '1 transfer confirmed in the last hour' }).waitFor();
    await follow('Admin log');
    await sees(burn.txHash, 'main');
  });

  test('a hostile revert reason stays text, and the job can be retried', async () => {
    const { world, api, proxy, page, sees, follow, press, expectRelayedOnce } = await startConsole({
      MAX_RETRIES: '1',
    });
    const reason = '=SUM(A1)<img src=x onerror="document.title=1"><b>bold</b>\0\u202e';
    const data = concat(['0x08c379a0', AbiCoder.defaultAbiCoder().encode(['string'], [reason])]);
    const answer = { error: { code: 3, message: 'execution reverted', data } };
    const fault = proxy.inject({ method: 'eth_estimateGas', answer });
    const burn = world.fabricate();
    await api.post(burn);
    await api.reaches(burn, 'failed');

    const shown = `${reason.slice(0, -2)}\ufffd\ufffd`;
    await follow('Failed');
    await sees(shown, 'table');
    expect(await page.locator('main :is(img, b)').count()).toBe(0);
    await follow(burn.txHash.slice(0, 8));
    for (const part of [WHY, '.timeline', '.part']) await sees(shown, part);
    expect(await page.locator('main :is(img, b)').count()).toBe(0);

    fault.clear();
    await press('Retry');
    await sees('Forwarded', WHY);
    await expectRelayedOnce([burn]);
  });

  test('are searched and cancelled by keyboard alone, and a refusal gives its reason', async () => {
    const { world, api, admin, page, sees } = await startConsole({ MIN_AMOUNT: '1000' });
    const { keyboard } = page;
    const focused = () => page.evaluate(() => document.activeElement.textContent);
    async function choose(text) {
      for (let presses = 0; presses < 30 && !(await focused()).startsWith(text); presses++) await keyboard.press('Tab');
      expect(await focused()).toContain(text);
      await keyboard.press('Enter');
    }
    const burn = world.fabricate({ amount: 5n });

    // Half of the text is typed before a refresh that changes the page, and half after.
    await keyboard.press('/');
    await keyboard.type(burn.nonce.slice(0, 30));
    await api.post(burn);
    await sees('Below the minimum');
    await keyboard.type(`${burn.nonce.slice(30)}\n`);
    await sees('Matches');
    expect(page.url()).toContain(`#/jobs?q=${burn.nonce}`);
    await choose(burn.txHash.slice(0, 8));
    await sees('0.000005 USDC from Base', 'h1');

    await choose('Cancel');
    expect(await focused()).toBe('Go back');
    await keyboard.press('Escape');
    await expect.poll(focused).toBe('Cancel');
    await keyboard.press('Enter');
    await choose('Cancel job');
    await sees('An operator cancelled it', WHY);

    await choose('Retry');
    await sees('Below the minimum', WHY);
    await choose('Release');
    await admin.post(`jobs/${burn.txHash}/cancel`);
    await choose('Release job');
    await sees('Cannot release: the job is failed', 'dialog');
    await keyboard.press('Escape');
    await page.locator('dialog').waitFor({ state: 'detached' });
    await keyboard.press('3');
    await sees('Wallets', 'h1');
  });

  test('fit a phone in every view, and a bad link says what is wrong', async () => {
    const { world, api, page, sees } = await startConsole({}, { viewport: { width: 360, height: 740 } });
    const burn = world.fabricate();
    await api.relay(burn);
    const titles = {
      jobs: 'Jobs',
      [`jobs/${burn.txHash}`]: '100.00 USDC',
      wallets: 'Wallets',
      log: 'Admin log',
      overview: 'Overview',
      'jobs/..%2Fwallets': 'Job not found',
      'jobs?status=lost': 'Invalid status',
      nowhere: 'No such view',
    };
    for (const [path, title] of Object.entries(titles)) {
      await page.goto(`${api.url}/console#/${path}`);
      await sees(title, 'h1');
      expect(await page.evaluate(() => document.documentElement.scrollWidth), path).toBeLessThanOrEqual(360);
    }
  });

  test('name every source chain as the service does', () => {
    for (const [domain, { name }] of SOURCE_DOMAINS) expect(sourceName(domain)).toBe(name);
    expect(burnUrl(6, '0x12', 11155111)).toBe('https://sepolia.basescan.org/tx/0x12');
    expect(burnUrl(6, '0x12', 31337)).toBeNull();
  });
});
