// The Linux app as electron-builder makes it, in a folder far from the checkout.

import { copyFile, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import fuses from '@electron/fuses';
import { chromium } from '@playwright/test';
import { run, startProcess } from '../lab/processes.ts';
import { unsecuredToken } from '../lab/users.ts';
import { App } from '../window/app.ts';
import { answerNatively, checkReport, submitCheck } from '../window/check-form.ts';
import { expect, test } from '../window/fixtures.ts';
import { HOOKED_RUNTIMES, writeBilling, writeEveryRuntime } from '../window/programs.ts';
import { failToLogIn, SCRAM, WRONG_PASSWORD } from '../window/traffic.ts';
import { WindowPage } from '../window/window-page.ts';

const { FuseV1Options, FuseVersion } = fuses;
const ROOT = fileURLToPath(new URL('../..', import.meta.url));

let output: string;
/** As it would be released. */
let finalApp: string;
/** The same with one fuse unblown, since Playwright reaches the native dialogs through Node's inspector. */
let inspectableApp: string;

test.beforeAll(async () => {
  output = await mkdtemp(join(tmpdir(), 'kaftap package ü-'));
  const runtime = dirname(String((await import('electron')).default));
  const version = (await readFile(join(runtime, 'version'), 'utf8')).trim();
  const settings = [`electronDist=${runtime}`, `electronVersion=${version}`, `directories.output=${output}`];
  await run('npx', ['electron-builder', '--linux', 'dir', ...settings.map((each) => `-c.${each}`)], {
    cwd: ROOT,
  });
  finalApp = join(
    output,
    process.arch === 'x64' ? 'linux-unpacked' : `linux-${process.arch}-unpacked`,
    'kaftap',
  );
  inspectableApp = `${finalApp}-inspectable`;
  await copyFile(finalApp, inspectableApp);
  await fuses.flipFuses(inspectableApp, {
    version: FuseVersion.V1,
    [FuseV1Options.EnableNodeCliInspectArguments]: true,
  });
});
test.afterAll(() => rm(output, { recursive: true, force: true }));

test('the packaged app explains a real failed login, saves it, and reopens it after a quit', async ({
  lab,
  folder,
}) => {
  const file = join(folder, 'login.kaftap');
  const first = await App.launch({ folder, packaged: inspectableApp });
  try {
    expect(await first.electron.evaluate(({ app }) => app.getAppPath())).toBe(
      join(dirname(finalApp), 'resources', 'app.asar'),
    );
    const address = await first.startProxy(lab.address('sasl'));
    await failToLogIn('kafka-python-2.0.2', address, 'billing', { ...SCRAM, password: WRONG_PASSWORD });
    await first.button('Show why').click();
    await expect(first.page.getByRole('article').first()).toContainText('scram-wrong-password');
    await expect(first.statusBar).toContainText(', 0 open');
    await first.button('Stop').click();
    await expect(first.button('New capture')).toBeVisible();
    await first.chooseFile(file);
    await first.button('Save').click();
    await expect(first.page.getByRole('banner')).toContainText('login.kaftap');
    await Promise.all([
      first.electron.waitForEvent('close'),
      first.electron.evaluate(({ app }) => void setImmediate(() => app.quit())),
    ]);
  } finally {
    await first.quit();
  }

  const second = await App.launch({ folder, packaged: inspectableApp, args: [file] });
  try {
    await second.findings.getByRole('button', { name: /billing/ }).click();
    await expect(second.page.getByRole('article').first()).toContainText('scram-wrong-password');
    expect([...first.pageErrors, ...second.pageErrors]).toEqual([]);
  } finally {
    await second.quit();
  }
});

test('the hooks work from the archive, in every runtime', async ({ lab, folder }) => {
  const app = await App.launch({ folder, packaged: inspectableApp });
  try {
    await answerNatively(app, 'Run');
    await app.submitCommand(await writeEveryRuntime(folder), folder);
    for (const name of HOOKED_RUNTIMES)
      await expect(app.page.getByRole('region', { name: 'Nothing seen' })).toContainText(name);
    await app.button('New capture').click();
    await writeBilling(folder, lab, WRONG_PASSWORD);
    await app.submitCommand('node billing.js', folder);
    await expect(app.findings).toContainText('Wrong SCRAM password');
  } finally {
    await app.quit();
  }
});

test('the archive holds only what runs', async () => {
  const asar = join(dirname(finalApp), 'resources', 'app.asar');
  const paths = (await run('npx', ['asar', 'list', asar], { cwd: ROOT })).trim().split('\n');
  expect(new Set(paths.map((path) => path.split('/')[1]))).toEqual(
    new Set(['dist', 'node_modules', 'package.json', 'LICENSE', 'NOTICE']),
  );
  expect(paths).toContain('/dist/renderer/LICENSES.txt');
  expect(
    paths.filter((path) => /\.(ts|map)$|node_modules\/(electron|react|vitest|esbuild)$/.test(path)),
  ).toEqual([]);
});

test('the final build has its fuses set, ignores the ways in that they close, and runs the demo', async ({
  folder,
}) => {
  const wire = await fuses.getCurrentFuseWire(finalApp);
  const enabled = (name) => String.fromCharCode(wire[FuseV1Options[name]]) === '1';
  const off = [
    'RunAsNode',
    'EnableNodeOptionsEnvironmentVariable',
    'EnableNodeCliInspectArguments',
    'GrantFileProtocolExtraPrivileges',
  ];
  const on = ['EnableEmbeddedAsarIntegrityValidation', 'OnlyLoadAppFromAsar'];
  expect([...off, ...on].filter(enabled)).toEqual(on);

  const flags = [
    ...['--demo', '--inspect=0', '--remote-debugging-port=0', `--user-data-dir=${join(folder, 'profile')}`],
    ...[
      '--disable-gpu',
      '--disable-background-networking',
      ...(process.getuid?.() === 0 ? ['--no-sandbox'] : []),
    ],
  ];
  const env = { ELECTRON_RUN_AS_NODE: '1', NODE_OPTIONS: '--require=./missing.js' };
  const running = startProcess(finalApp, flags, { env, cwd: folder });
  try {
    const [endpoint] = await running.waitFor(/(?<=DevTools listening on )\S+(?=\n)/);
    const [context] = (await chromium.connectOverCDP(endpoint)).contexts();
    const window = new WindowPage(context.pages()[0] ?? (await context.waitForEvent('page')));
    await expect(window.findings).toContainText('billing');
  } finally {
    expect((await running.stop()).stderr).not.toContain('Debugger listening');
  }
});

test('the packaged app loads a JavaScript callback with its imports, and the MSK signer', async ({
  lab,
  folder,
}) => {
  await writeFile(join(folder, 'token.cjs'), `module.exports = '${unsecuredToken()}';`);
  await writeFile(
    join(folder, 'auth.mjs'),
    `import value from './token.cjs'; export const token = () => ({ value });`,
  );
  await writeFile(
    join(folder, 'aws'),
    '[dummy]\naws_access_key_id=AKIADUMMYKEY1\naws_secret_access_key=dummy\n',
  );
  const env = {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_SHARED_CREDENTIALS_FILE: join(folder, 'aws'),
    AWS_CONFIG_FILE: join(folder, 'none'),
  };
  Object.assign(process.env, env);
  const app = await App.launch({ folder, packaged: inspectableApp });
  try {
    await answerNatively(app, 'Allow');
    await app.button('Check a login…').click();
    const source = { 'Token source': 'JavaScript callback', Callback: `${join(folder, 'auth')}:token` };
    await submitCheck(app, { 'Broker address': lab.address('sasl'), Login: 'OAUTHBEARER', ...source });
    await expect(checkReport(app)).toContainText('The login works on every broker');
    await app.button('Check again…').click();
    await submitCheck(app, { 'Token source': 'AWS MSK IAM', Region: 'eu-west-1', 'AWS profile': 'dummy' });
    await expect(checkReport(app)).toContainText('An MSK IAM token from the MSK IAM signer');
  } finally {
    await app.quit();
  }
});
