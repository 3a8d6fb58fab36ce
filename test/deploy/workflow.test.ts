import { expect } from 'vitest';
import { tool } from './tools.js';

const actionlint = tool('actionlint');

actionlint.test('actionlint finds nothing wrong with the GitHub workflow', async () => {
  expect(await actionlint.run(['.github/workflows/ci.yml'])).toBe('');
});
