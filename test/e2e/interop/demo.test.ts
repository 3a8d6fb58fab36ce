import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('the interop demo ends by itself, with both messages refunded and the wallet topped up', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['dist/main.js', 'demo', 'interop']);
  const steps = stdout.match(/(?<=✓ )(sent|relayed|refunded|topped up)/g);
  expect(steps).toEqual(['sent', 'relayed', 'refunded', 'sent', 'relayed', 'refunded', 'topped up']);
  expect(stdout).toContain('stand-ins');
});
