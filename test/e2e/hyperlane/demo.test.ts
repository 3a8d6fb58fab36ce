import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';

test('the Hyperlane demo ends by itself, with the orphaned delivery in the history', async () => {
  const { stdout } = await promisify(execFile)(process.execPath, ['dist/main.js', 'demo', 'hyperlane']);
  expect(stdout).toMatch(/✓ dispatched +Base.*\n +✓ delivered +Optimism.*orphaned\n +✓ delivered +Optimism/);
  expect(stdout).not.toContain('✗');
});
