import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { test as base, expect } from '@playwright/test';
import { attachLab, type Lab } from '../lab/lab.ts';
import { App } from './app.ts';

interface Fixtures {
  lab: Lab;
  /** An empty folder that is removed after the test. */
  folder: string;
  /** Starts the app with these arguments. Every launch in one test has the same settings. */
  launch(args?: string[], env?: Record<string, string>): Promise<App>;
  /** The app at its start screen. */
  app: App;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  lab: ({}, use) => use(attachLab()),
  // biome-ignore lint/correctness/noEmptyPattern: as above
  folder: async ({}, use) => {
    const folder = await mkdtemp(join(tmpdir(), 'kaftap-window-'));
    await use(folder);
    await rm(folder, { recursive: true, force: true, maxRetries: 5 });
  },
  launch: async ({ folder }, use, info) => {
    const apps: App[] = [];
    await use(async (args, env) => {
      const app = await App.launch({ folder, args, env });
      apps.push(app);
      return app;
    });
    for (const app of apps) {
      if (info.status !== info.expectedStatus && !app.page.isClosed())
        await app.page.screenshot({ path: info.outputPath('failure.png') }).catch(console.error);
      await app.quit();
    }
    expect(apps.flatMap(({ pageErrors }) => pageErrors)).toEqual([]);
  },
  app: async ({ launch }, use) => use(await launch()),
});

export { expect };
