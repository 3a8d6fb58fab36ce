import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';

test("the built console carries Preact's licence", () => {
  const scripts = readdirSync('dist/console', { recursive: true }).filter((name) => name.endsWith('.js'));
  const built = scripts.map((name) => readFileSync(`dist/console/${name}`, 'utf8')).join('\n');
  expect(built).toContain(readFileSync('node_modules/preact/LICENSE', 'utf8').trim());
});
