import { defineConfig } from '@playwright/test';

export default defineConfig({
  testMatch: '*.spec.ts',
  globalSetup: ['../../main/testing/temporary-user-folder.ts', '../lab/global-setup.ts'],
  // The tests share one lab, one display and its clipboard.
  workers: 1,
  forbidOnly: true,
  // Generous, as nothing waits for a time: these only end a test that has already failed.
  timeout: 180_000,
  expect: { timeout: 30_000 },
  reporter: 'list',
  outputDir: '../../test-results',
});
