import { configDefaults, defineConfig } from 'vitest/config';

// The suites that need a broker or a window have configurations of their own.
export default defineConfig({
  test: {
    globalSetup: 'main/testing/temporary-user-folder.ts',
    // No test is about time. This only ends one that hangs, however slow the machine.
    testTimeout: 60_000,
    exclude: [
      ...configDefaults.exclude,
      'e2e/endurance',
      'e2e/interop',
      'e2e/window',
      'e2e/package',
      'dist',
      'release',
    ],
  },
});
