import { readdir } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { showCapture } from '../lab/kaftap-cli.ts';
import { run } from '../lab/processes.ts';
import { App } from './app.ts';
import { test as base, expect } from './fixtures.ts';
import { logIn, SCRAM } from './traffic.ts';

const ANSWERING = fileURLToPath(new URL('answering-app.js', import.meta.url));
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

const test = base.extend<{ answering(...answers: string[]): Promise<App> }>({
  answering: async ({ folder }, use) => {
    const apps: App[] = [];
    await use(async (...answers) => {
      const args = [`--answers=${answers.join()}`, `--save-as=${join(folder, 'kept.kaftap')}`];
      apps.unshift(await App.launch({ folder, root: ANSWERING, args }));
      return apps[0];
    });
    for (const app of apps) await app.quit();
  },
});

const questions = (app: App): Promise<string[]> => app.electron.evaluate(() => globalThis.questions);

function closeWindow(app: App): Promise<void> {
  return app.electron.evaluate(
    ({ BrowserWindow }) => void setImmediate(() => BrowserWindow.getAllWindows()[0].close()),
  );
}

test('unsaved traffic is asked about at a quit, and offered again after a crash', async ({
  answering,
  lab,
  folder,
}) => {
  const unsaved = () => readdir(join(folder, 'profile', 'unsaved'));
  const first = await answering('Cancel');
  expect(await logIn('kafkajs', await first.startProxy(lab.address('sasl')), 'survivor', SCRAM)).toBe(true);
  await expect(first.rows('Metadata')).not.toHaveCount(0);
  await closeWindow(first);
  await expect
    .poll(() => questions(first))
    .toEqual([expect.stringMatching(/^Quit Kaftap\? Traffic that is not saved/)]);
  const killed = first.electron.waitForEvent('close');
  process.kill(await first.electron.evaluate(() => process.pid), 'SIGKILL');
  await killed;

  const second = await answering('Ask Next Time');
  await expect
    .poll(() => questions(second))
    .toEqual([expect.stringMatching(/before this capture was saved.* \d+ frames/)]);
  await second.quit();
  expect(await unsaved()).toHaveLength(1);

  const third = await answering('Save');
  await expect(third.page.getByRole('banner')).toContainText('kept.kaftap');
  await expect(third.scope(/survivor/)).toBeVisible();
  await expect.poll(unsaved).toEqual([]);
  expect((await showCapture(join(folder, 'kept.kaftap'))).frames.map(({ api }) => api)).toContain('Metadata');
});

test('the window and recent files are remembered, and a second launch opens its file in the first', async ({
  answering,
  folder,
}) => {
  const file = join(folder, 'kept.kaftap');
  const bounds = { x: 40, y: 60, width: 1100, height: 700 };
  const boundsOf = (app: App) =>
    app.electron.evaluate(({ BrowserWindow }) => BrowserWindow.getAllWindows()[0].getBounds());
  const first = await answering();
  await first.button('Try a demo').click();
  await expect(first.button('New capture')).toBeVisible();
  await first.button('Save').click();
  await expect(first.page.getByRole('banner')).toContainText('kept.kaftap');
  await first.electron.evaluate(
    ({ BrowserWindow }, bounds) => BrowserWindow.getAllWindows()[0].setBounds(bounds),
    bounds,
  );
  await expect.poll(() => boundsOf(first)).toEqual(bounds);
  await Promise.all([first.electron.waitForEvent('close'), closeWindow(first)]);

  const app = await answering('Copy');
  await expect.poll(() => boundsOf(app)).toEqual(bounds);
  await app.menu('recent-0');
  await expect(app.page.getByRole('banner')).toContainText('kept.kaftap');
  await app.button('New capture').click();
  await expect(app.button('Proxy')).toBeVisible();

  const electron = await app.electron.evaluate(() => process.execPath);
  const flags = [
    `--user-data-dir=${join(folder, 'profile')}`,
    ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
  ];
  await run(electron, [ROOT, ...flags, 'kept.kaftap'], { cwd: folder });
  await expect(app.page).toHaveTitle(/kept\.kaftap/);
  await run(electron, [ROOT, ...flags, `${file}.missing`]);
  await expect(app.page.getByRole('alert')).toContainText('no such file');

  await app.menu('about');
  await expect.poll(() => app.clipboard()).toMatch(/^Kaftap \d.*\nElectron \d.*\nChromium \d.*\nNode \d/);
});
