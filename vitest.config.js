import { defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

/** Minutes of work on parts that seldom change. `npm run test:long` runs these, and `npm test` the rest. */
const LONG = [
  'test/cli/{doctor,interop-drips,report,selftest,status}.test.ts',
  'test/console/{access,chains,interop,jobs,routes,wallets}.test.ts',
  'test/compat/last-release.test.ts',
  'test/deploy/prometheus.test.ts',
  'test/e2e/{hyperlane,interop}/demo.test.ts',
  'test/e2e/operations/telemetry.test.ts',
  'test/e2e/{sqlite-import,start-and-stop}.test.ts',
  'test/layers.test.ts',
  'test/postgres/private-cluster.test.ts',
  'test/sdk/{backend,front-end,package}.test.ts',
];
const isLong = process.env.XRELAY_TESTS === 'long';

const SLOW_FOLDERS = /\/test\/(e2e|simulation|console|sdk)\//;

/** A fresh clone has no timings, so vitest goes by size, and a short file of slow tests would run last and alone. */
class SlowFirst extends BaseSequencer {
  async sort(files) {
    const isSlow = (file) => Number(SLOW_FOLDERS.test(file.moduleId));
    return (await super.sort(files)).toSorted((a, b) => isSlow(b) - isSlow(a));
  }
}

export default defineConfig({
  // Vite would pick graphql's ES build, and mercurius refuses a schema from any but its own CommonJS one.
  resolve: { alias: [{ find: /^graphql$/, replacement: 'graphql/index.js' }] },
  test: {
    include: isLong ? LONG : ['test/**/*.test.ts'],
    exclude: isLong ? [] : LONG,
    // Loading ethers and TypeORM anew for each file took a tenth of the run.
    isolate: false,
    globalSetup: 'test/support/global-setup.ts',
    testTimeout: 120_000,
    hookTimeout: 120_000,
    expect: { poll: { timeout: 45_000, interval: 100 } },
    // Most tests wait on other processes, so this is more than a small machine has cores.
    maxWorkers: 3,
    sequence: { sequencer: SlowFirst },
  },
});
