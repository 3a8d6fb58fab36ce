import { defineConfig } from 'vitest/config';

export default defineConfig({
  // Vite would pick graphql's ES build, and mercurius refuses a schema from any but its own CommonJS one.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    include: ['test/**/*.test.ts'],
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 50 } },
    // Most tests wait on other processes, so this is more than a small machine has cores.
    maxWorkers: 3,
  },
});
