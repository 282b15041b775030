import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: import.meta.dirname,
  test: {
    include: ['*.test.ts'],
    globalSetup: [
      '../../main/testing/temporary-user-folder.ts',
      '../lab/global-setup.ts',
      'prepare-clients.ts',
    ],
    // Every test runs a proxy and a client beside three brokers, often on two cores.
    fileParallelism: false,
    maxConcurrency: 2,
    testTimeout: 120_000,
  },
});
