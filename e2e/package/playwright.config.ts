import { defineConfig } from '@playwright/test';
import windowSuite from '../window/playwright.config.ts';

// Installing and packaging take minutes on a slow machine.
export default defineConfig(windowSuite, { timeout: 600_000 });
