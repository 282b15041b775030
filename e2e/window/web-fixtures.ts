import { mkdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { type RunningProcess, startProcess } from '../lab/processes.ts';
import { launchChromium } from './browser.ts';
import { test as base } from './fixtures.ts';
import { WindowPage } from './window-page.ts';

const CLI = fileURLToPath(new URL('../../dist/cli.js', import.meta.url));

interface Fixtures {
  tab: WindowPage;
  /** Runs a command that serves the window, with `folder`/tmp for its temporary files. */
  serve(...args: string[]): Promise<RunningProcess & { url: string }>;
}

export const test = base.extend<Fixtures>({
  // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from the pattern
  tab: async ({}, use) => {
    const browser = await launchChromium();
    const context = await browser.newContext({
      viewport: { width: 1440, height: 900 },
      permissions: ['clipboard-read', 'clipboard-write'],
    });
    await use(new WindowPage(await context.newPage()));
    await browser.close();
  },
  serve: async ({ folder }, use) => {
    const env = {
      KAFTAP_HOME: join(folder, 'home'),
      TMPDIR: join(folder, 'tmp'),
      DISPLAY: '',
      WAYLAND_DISPLAY: '',
    };
    await mkdir(env.TMPDIR);
    const servers: RunningProcess[] = [];
    await use(async (...args) => {
      const server = startProcess(process.execPath, [CLI, ...args], { env });
      servers.push(server);
      const [url] = await server.waitFor(/http:\/\/localhost:\d+\/\?token=\w+(?=\n)/);
      return { ...server, url };
    });
    await Promise.all(servers.map((server) => server.stop()));
  },
});
