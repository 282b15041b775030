import { configDefaults, defineConfig } from 'vitest/config';

// The suites that need a broker or a window have configurations of their own.
export default defineConfig({
  test: {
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
