import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { chromium } from 'playwright-core';

export const CHROMIUM =
  process.env.CHROMIUM_PATH ||
  (process.env.PATH ?? '')
    .split(delimiter)
    .flatMap((folder) => ['chromium', 'chromium-browser', 'google-chrome'].map((name) => join(folder, name)))
    .find((path) => existsSync(path));

export const NO_CHROMIUM = 'install chromium, or set CHROMIUM_PATH';

export const launchChromium = () =>
  chromium.launch({ executablePath: CHROMIUM, args: ['--disable-gpu', '--disable-quic'] });
