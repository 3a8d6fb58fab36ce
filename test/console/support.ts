import { afterAll, beforeEach, expect, onTestFinished } from 'vitest';
import { ADMIN_TOKEN, adminOf } from '../support/admin.js';
import { CHROMIUM, launchChromium, NO_CHROMIUM } from '../support/chromium.js';
import { startRig } from '../support/rig.js';

/** One browser for the calling file. Every page fails its test on an exception, a CSP violation or an outside request. */
export function useChromium() {
  let browser;
  beforeEach(async ({ skip }) => {
    if (!CHROMIUM) skip(NO_CHROMIUM);
    browser ??= await launchChromium();
  });
  afterAll(() => browser?.close());

  async function open(origin, { hash = '', ...options } = {}) {
    const page = await browser.newPage(options);
    page.setDefaultTimeout(45_000);
    const problems = [];
    page.on('pageerror', (error) => problems.push(error.message));
    page.on('console', (line) => /Content Security|Trusted/i.test(line.text()) && problems.push(line.text()));
    page.on('response', (response) => response.status() === 429 && problems.push(`429 for ${response.url()}`));
    page.on('request', (request) => {
      const url = request.url();
      if (new URL(url).origin !== origin || url.includes(ADMIN_TOKEN)) problems.push(url);
    });
    onTestFinished(async () => {
      await page.close();
      expect(problems).toEqual([]);
    });
    await page.goto(`${origin}/console${hash}`);
    return {
      page,
      press: (name) => page.getByRole('button', { name, exact: true }).click(),
      /** Clicks twice in one place, as a slow hand would: the page changes between the clicks. */
      async doubleClick(name, between) {
        await page.getByRole('button', { name, exact: true }).click();
        await between();
        await page.mouse.down({ clickCount: 2 });
        await page.mouse.up({ clickCount: 2 });
      },
      follow: (name) => page.getByRole('link', { name }).first().click(),
      /** Waits until the text is on the page, or in that part of it. */
      sees: (text, selector = 'body') =>
        expect.poll(async () => (await page.locator(selector).allInnerTexts()).join()).toContain(text),
      async signIn(token = ADMIN_TOKEN) {
        await page.getByLabel('Admin token').fill(token);
        await page.keyboard.press('Enter');
      },
    };
  }

  /** A service, and its console signed in. */
  async function startConsole(env = {}, options = {}) {
    const rig = await startRig({ ADMIN_TOKEN, ...env });
    const opened = await open(rig.api.url, options);
    await opened.signIn();
    await opened.sees('Live', '#live');
    return { ...rig, ...opened, admin: adminOf(rig.api) };
  }

  return { open, startConsole };
}
