import { defineConfig } from 'vitest/config';

export default defineConfig({
  root: import.meta.dirname,
  test: {
    include: ['*.test.ts'],
    globalSetup: '../../main/testing/temporary-user-folder.ts',
    fileParallelism: false,
    testTimeout: process.env.KAFTAP_SOAK ? 1_800_000 : 300_000,
  },
});
