import { AbiCoder, concat } from 'ethers';
import { describe, expect, onTestFinished, test } from 'vitest';
import { XReserveApi } from '../../sandbox/iris/xreserve-api.js';
import { randomHash } from '../../sandbox/messages.js';
import { chainName, NETWORKS } from '../../console/kit/networks.js';
import { pastedHex } from '../../console/kit/pasted.js';
import { burnUrl, sourceName } from '../../console/lanes/cctp/sources.js';
import { chainNameOf, KNOWN_CHAINS } from '../../src/domain/cctp/chains.js';
import { SOURCE_DOMAINS } from '../../src/domain/cctp/domains.js';
import { serve } from '../sdk/support.js';
import { configFile } from '../support/chains.js';
import { ADMIN_TOKEN } from '../support/admin.js';
import { createRig } from '../support/rig.js';
import { useChromium } from './support.js';

const { open, startConsole } = useChromium();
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

    const mixed = { sourceDomain: 6, txHash: randomHash() };
    const parts = [50_000_000n, 3_000_000n].map((amount) => world.fabricate({ amount, publish: false }));
    world.iris.publish(
      6,
      mixed.txHash,
      parts.map(({ message }) => ({ message })),
    );
    await api.post(mixed);
    await page.goto(`${api.url}/console#/jobs/${mixed.txHash}`);
    await sees('the minimum is 5 USDC', WHY);
    await sees('50.00 USDC to xReserve', '[data-key=Delivered]');
    await sees('3.00 USDC', '[data-key="Not delivered"]');
    for (const action of ['Release', 'Cancel']) {
      await press(action);
      expect(await page.locator('dialog strong').innerText()).toMatch(/^3.00 USDC from Base/);
      await page.keyboard.press('Escape');
    }

    await page.goto(`${api.url}/console#/jobs?q=0x${'7'.repeat(40)}`);
    await sees('No job is known to match');
    await sees('until it attests it');
  });

  test('a hostile revert reason stays text, and the job can be retried', async () => {
    const { world, api, proxy, page, sees, follow, doubleClick, expectRelayedOnce } = await startConsole({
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
    await world.ethereum.setAutomine(false);
    await doubleClick('Retry', () => sees('Being mined', WHY));
    expect(await page.locator('dialog').count()).toBe(0);
    await world.ethereum.mine();
    await sees('Forwarded', WHY);
    await expectRelayedOnce([burn]);
  });

  test('a client’s is found by its reference, which stays text, and its failed webhook is sent again', async () => {
    const { world, start } = await createRig({ router: 'relay-fee' });
    const xReserve = await XReserveApi.start(world.ethereum);
    onTestFinished(() => xReserve.stop());
    // The first event is refused with a long delay, so only the operator can have it sent again.
    const ids = [];
    const url = await serve(({ headers }, response) => {
      response.writeHead(ids.push(headers['webhook-id']) === 1 ? 410 : 200).end();
    });
    const shop = { keys: 'the-key-of-the-shop', webhook: { url, secret: `whsec_${'A'.repeat(32)}` } };
    const { api } = await start({
      ADMIN_TOKEN,
      CONFIG_FILE: await configFile({ clients: { shop } }),
      XRESERVE_API_URL: xReserve.url,
      RELAY_FEE: '50000000',
      RELAY_FEE_REQUIRED: 'true',
    });
    const { page, sees, follow, press, signIn } = await open(api.url);
    await signIn();
    const [{ sourceDomain, txHash }, reference] = [world.fabricate(), '<img src=x><b>order #7 & co</b>'];
    const headers = { authorization: `Bearer ${shop.keys}`, 'content-type': 'application/json' };
    await api.request('/relay', { method: 'POST', headers, body: JSON.stringify({ sourceDomain, txHash, reference }) });

    await page.getByLabel('Search jobs').fill(reference);
    await page.keyboard.press('Enter');
    await sees('Matches');
    await follow(txHash.slice(0, 8));
    await sees(`shop, as ${reference}`, '[data-key=Clients]');
    expect(await page.locator('main :is(img, b)').count()).toBe(0);
    await sees('and the fee is 50 USDC', WHY);
    await press('Release');
    await press('Release job');
    await sees('None until the deposit is final');
    await world.ethereum.finalize();
    const [{ messageHash }] = await xReserve.attestationsOf((await api.job({ txHash })).ethTxHash);
    await sees(messageHash, '[data-key="Remote attestation"]');
    await sees('Attested for the remote chain', '.timeline');

    await follow('Webhooks');
    await sees('HTTP 410', 'table');
    await press('Send again');
    await sees('No delivery has failed');
    expect(ids.filter((id) => id === ids[0])).toHaveLength(2);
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
    await keyboard.press('4');
    await sees('Wallets', 'h1');
  });

  test('fit a phone in every view, and a bad link says what is wrong', async () => {
    const { world, api, page, sees } = await startConsole({}, { viewport: { width: 360, height: 740 } });
    const burn = world.fabricate();
    await api.relay(burn);
    const titles = {
      jobs: 'Jobs',
      [`jobs/${burn.txHash}`]: '100.00 USDC',
      webhooks: 'Webhooks',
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
    const edges = await page
      .locator('#tabs a')
      .evaluateAll((all) => all.map((tab) => tab.getBoundingClientRect().right));
    expect(Math.max(...edges)).toBeLessThanOrEqual(360);
  });

  test('take a hash or an address however it was pasted', () => {
    const [hash, address] = ['ab12'.repeat(16), 'cd34'.repeat(10)];
    const forms = [hash, `"0X${hash.toUpperCase()}"`, `0x${hash.slice(0, 40)} ${hash.slice(40)}\u200b`, `\\x${hash}`];
    for (const form of [...forms, `https://explorer.example/${address}/tx/0x${hash}#logs`, `see ${hash}.`])
      expect(pastedHex(form), form).toBe(`0x${hash}`);
    expect(pastedHex(`etherscan.io/address/0x${address}?p=2`)).toBe(`0x${address}`);
    expect(pastedHex(` ${hash.slice(1)} `)).toBe(hash.slice(1));
  });

  test('name every chain as the service does', () => {
    for (const [domain, { name }] of SOURCE_DOMAINS) expect(sourceName(domain)).toBe(name);
    expect(burnUrl(6, '0x12', 11155111)).toBe('https://sepolia.basescan.org/tx/0x12');
    for (const [chainId, { domain, isTestnet }] of KNOWN_CHAINS) {
      expect(chainName(chainId)).toBe(chainNameOf(chainId));
      expect(NETWORKS.get(chainId)).toMatchObject({ domain, isTestnet });
    }
    expect(burnUrl(0, '0x12', 80002)).toBe('https://sepolia.etherscan.io/tx/0x12');
    expect(burnUrl(5, 'Ab', 137)).toBe('https://explorer.solana.com/tx/Ab');
    expect(burnUrl(6, '0x12', 31337)).toBeNull();
  });
});
