import { once } from 'node:events';
import { readdir, readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { request } from '../../main/testing/messages.ts';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecording } from '../../main/testing/recordings.ts';
import { diagnoseCapture, showCapture } from '../lab/kaftap-cli.ts';
import { Tunnel } from './browser.ts';
import { checkForm, checkReport, submitCheck } from './check-form.ts';
import { dropFile } from './drop-file.ts';
import { expect } from './fixtures.ts';
import { writeBilling } from './programs.ts';
import { failToLogIn, logIn, SCRAM, WRONG_PASSWORD } from './traffic.ts';
import { test } from './web-fixtures.ts';
import { WindowPage } from './window-page.ts';

async function save(tab: WindowPage, path: string): Promise<void> {
  const download = tab.page.waitForEvent('download');
  await tab.button('Save').click();
  expect((await download).suggestedFilename()).toMatch(/^capture-.*\.kaftap$/);
  await (await download).saveAs(path);
}

async function open(tab: WindowPage, path: string): Promise<void> {
  const chooser = tab.page.waitForEvent('filechooser');
  await tab.button('Open a file…').click();
  await (await chooser).setFiles(path);
}

async function secondTab({ page }: WindowPage, url: string): Promise<WindowPage> {
  const second = new WindowPage(await page.context().newPage());
  await second.page.goto(url);
  return second;
}

test('a browser proxies a failed login, downloads the capture and uploads it again', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  const server = await serve('web', '--listen', '0');
  const { page } = tab;
  await page.goto(server.url);
  await expect(page).not.toHaveURL(/token/);
  const address = await tab.startProxy(lab.address('sasl'));
  await page.getByRole('banner').getByTitle('Copy the address for clients').click();
  await expect.poll(() => page.evaluate(() => navigator.clipboard.readText())).toBe(address);

  await failToLogIn('kafka-python-2.0.2', address, 'billing', { ...SCRAM, password: WRONG_PASSWORD });
  await tab.rows('client-final').first().click();
  await expect(tab.details.getByRole('gridcell', { name: 'masked' }).first()).toBeVisible();
  await expect(tab.statusBar).toContainText(', 0 open');
  await tab.button('Stop').click();
  await expect(tab.button('New capture')).toBeVisible();
  const file = join(folder, 'Prüfung 1.kaftap');
  await save(tab, file);
  expect((await diagnoseCapture(file)).map(({ rule }) => rule)).toContain('scram-wrong-password');

  await tab.button('New capture').click();
  await writeFile(join(folder, 'notes.txt'), 'These are not packets.');
  await open(tab, join(folder, 'notes.txt'));
  await expect(page.getByRole('alert')).toHaveText(/^\s*notes\.txt is not a/);
  await open(tab, file);
  await expect(page.getByRole('banner')).toContainText('Prüfung 1.kaftap');
  await expect(tab.findings).toContainText('billing');

  await tab.showView('Diff');
  const chooser = page.waitForEvent('filechooser');
  await tab.button('Second capture…').click();
  await (await chooser).setFiles(file);
  await expect(page.getByRole('columnheader', { name: /#1 billing in Prüfung 1.kaftap/ })).toBeVisible();
  expect(tab.pageErrors).toEqual([]);

  expect(await server.stop('SIGINT')).toMatchObject({ code: 0, stdout: '' });
  expect(await readdir(join(folder, 'tmp'))).toEqual([]);
});

test('a tab behind a tunnel outlasts a drop, a stall and a restart', async ({ tab, serve, lab }) => {
  const server = await serve('web', '--listen', '0');
  const { page } = tab;
  const tunnel = new Tunnel();
  await page.goto(await tunnel.leadTo(server.url));
  const address = await tab.startProxy(lab.address('sasl'));
  expect(await logIn('kafkajs', address, 'before', SCRAM)).toBe(true);
  await tab.rows('client-first').first().click();

  tunnel.cut();
  await expect(page.getByRole('alert').filter({ hasText: 'Reconnecting' })).toBeVisible();
  expect(await logIn('kafkajs', address, 'meanwhile', SCRAM)).toBe(true);
  await tunnel.leadTo(server.url);
  await expect(tab.scope(/meanwhile/)).toBeVisible();
  await expect(page.getByRole('alert')).toHaveCount(0);
  await expect(tab.rows('client-first').first()).toHaveAttribute('aria-selected', 'true');

  const debug = await page.context().newCDPSession(page);
  await debug.send('Debugger.enable');
  await debug.send('Debugger.pause');
  expect(await logIn('kafkajs', address, 'stalled', SCRAM)).toBe(true);
  await debug.send('Debugger.disable');
  await expect(tab.scope(/stalled/)).toBeVisible();

  await server.stop('SIGTERM');
  // The next run's first capture has the same number as this one, and must not get its orders.
  await expect(page.getByRole('alert').filter({ hasText: 'Reconnecting' })).toBeVisible();
  await tab.button('Stop').click();
  const url = await tunnel.leadTo((await serve('web', '--listen', '0')).url);
  await expect(page.getByRole('alert').filter({ hasText: 'new token' })).toBeVisible();
  const second = await secondTab(tab, url);
  await second.startProxy(lab.address('sasl'));
  await page.bringToFront();
  await expect(tab.statusBar).toContainText(/^0 frames/);
  await expect(tab.button('Stop')).toBeVisible();
});

test('only the printed address lets a browser in, and no other port learns of it', async ({ tab, serve }) => {
  const { url } = await serve('demo', '--listen', '0');
  const { origin, searchParams } = new URL(url);
  const old = `${origin}/?token=${'0'.repeat(48)}`;
  const { page } = tab;
  await page.goto(origin);
  await expect(page.getByRole('alert')).toContainText('needs its token');
  await page.goto(old);
  await expect(page.getByRole('alert')).toContainText('new token each time');

  for (const address of [url, origin, old]) {
    await page.goto(address);
    await expect(tab.findings).toContainText('billing');
    await expect(page).toHaveURL(`${origin}/`);
  }
  await page.reload();
  await expect((await secondTab(tab, origin)).findings).toContainText('billing');
  await page.bringToFront();
  const download = page.waitForEvent('download');
  await tab.button('Save').click();
  expect((await download).url()).not.toContain(searchParams.get('token'));

  const heard = [];
  const other = createServer((request, response) => {
    heard.push(request.headers.cookie, request.headers.referer);
    response.setHeader('content-type', 'text/html').end('Another server');
  }).unref();
  await once(other.listen(0, '127.0.0.1'), 'listening');
  await page.evaluate((to) => location.assign(to), `http://localhost:${other.address().port}/`);
  await expect(page.getByText('Another server')).toBeVisible();
  expect(heard.slice(0, 2)).toEqual([undefined, undefined]);
  expect(await page.evaluate(() => localStorage.length)).toBe(0);
  expect(await page.context().cookies()).toEqual([]);
  other.close();
});

test('a capture whose download the browser refused is still there to open', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  const { url } = await serve('web', '--listen', '0');
  const context = await tab.page.context().browser().newContext({ acceptDownloads: false });
  const refusing = new WindowPage(await context.newPage());
  await refusing.page.goto(url);
  expect(await logIn('kafkajs', await refusing.startProxy(lab.address('sasl')), 'precious', SCRAM)).toBe(
    true,
  );
  await expect(refusing.statusBar).toContainText(', 0 open');
  await refusing.button('Stop').click();
  await refusing.button('New capture').click();
  const download = refusing.page.waitForEvent('download');
  await refusing.button('Save…').click();
  expect(await (await download).failure()).not.toBeNull();
  await expect(refusing.button('Proxy')).toBeVisible();

  await tab.page.goto(url);
  await tab.page.getByRole('region', { name: 'Kept captures' }).getByRole('button').click();
  await expect(tab.scope(/precious/)).toBeVisible();
  await save(tab, join(folder, 'again.kaftap'));
  expect((await showCapture(join(folder, 'again.kaftap'))).frames.map(({ api }) => api)).toContain(
    'SaslAuthenticate',
  );
});

test('Save… in the close prompt of a running proxy delivers the capture to its end', async ({
  tab,
  serve,
  lab,
}) => {
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  const [host, port] = (await tab.startProxy(lab.address('sasl'))).split(':');
  connect(Number(port), host)
    .on('error', () => {})
    .write(request('ApiVersions', 0));
  await expect(tab.statusBar).toContainText('2 frames');
  await tab.page.keyboard.press('ControlOrMeta+K');
  await tab.page.getByRole('option', { name: 'New Capture' }).click();
  await tab.button('Save…').click();
  await tab.page.getByRole('region', { name: 'Kept captures' }).getByRole('button').click();
  // The connection was cut off only after the first download.
  await expect(tab.rows(/closed/i)).toHaveCount(1);
});

test('a click while reconnecting, and a question left open, lapse with their capture', async ({
  tab,
  serve,
  lab,
}) => {
  const { url } = await serve('web', '--listen', '0');
  const tunnel = new Tunnel();
  await tab.page.goto(await tunnel.leadTo(url));
  await tab.startProxy(lab.address('sasl'));
  await tab.button('Stop').click();
  await expect(tab.button('New capture')).toBeVisible();
  tunnel.cut();
  await expect(tab.page.getByRole('alert').filter({ hasText: 'Reconnecting' })).toBeVisible();
  await tab.button('New capture').click();
  const other = await secondTab(tab, url);
  await other.button('New capture').click();
  expect(await logIn('kafkajs', await other.startProxy(lab.address('sasl')), 'second', SCRAM)).toBe(true);
  await tunnel.leadTo(url);
  await expect(tab.page.getByText('Nothing was done')).toBeVisible();
  await expect(tab.scope(/second/)).toBeVisible();

  await expect(other.statusBar).toContainText(', 0 open');
  await other.button('Stop').click();
  for (const each of [tab, other]) await each.button('New capture').click();
  await expect(tab.button('Don’t save')).toBeVisible();
  await other.button('Don’t save').click();
  await other.startProxy(lab.address('sasl'));
  await expect(tab.button('Stop')).toBeVisible();
  await expect(tab.page.getByRole('dialog')).toHaveCount(0);
});

test('a profile saved after a reload outlives the command, and asks for its secret', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  const server = await serve('web', '--listen', '0');
  const { page } = tab;
  const endpoint = `${lab.description.oauth.tokenEndpoint}?tenant=acme&api_key=`;
  await page.goto(server.url);
  await tab.startProxy(lab.address('oidc'));
  await page.reload();
  await tab.showView('Check');
  await tab.button('Check a login…').click();
  const field = (label: string) => checkForm(tab).getByLabel(label, { exact: true });
  await field('Login').selectOption('OAUTHBEARER');
  await field('Token source').selectOption('OIDC client credentials');
  await field('Token endpoint').fill(`${endpoint}hunter2`);
  await field('Client id').fill(lab.oauthClients.service.id);
  await field('Profile name').fill('Staging');
  await tab.button('Save profile').click();
  await expect(tab.button('Staging')).toBeVisible();
  await server.stop();
  expect(await readFile(join(folder, 'home', 'web-profiles.json'), 'utf8')).not.toContain('hunter2');

  await page.goto((await serve('web', '--listen', '0')).url);
  await tab.button('Check a login…').click();
  await tab.button('Staging').click();
  await expect(field('Broker address')).toHaveValue(lab.address('oidc'));
  await expect(field('Token endpoint')).toHaveValue(`${endpoint}(masked)`);
  await expect(checkForm(tab).getByRole('alert')).toContainText('the value of api_key');
  await submitCheck(tab, {
    'Token endpoint': `${endpoint}hunter2`,
    'Client secret': lab.oauthClients.service.secret,
  });
  await expect(checkReport(tab)).toContainText('The login works on every broker');
});

test('with no display, the demo is served to a browser, and its findings come from its bytes', async ({
  tab,
  serve,
  folder,
}) => {
  const server = await serve('demo');
  await server.waitFor(/There is no display/);
  await tab.page.goto(server.url);
  await expect(tab.page.getByText('This is a replay')).toBeVisible();
  await expect(tab.findings).toContainText('billing');
  const file = join(folder, 'demo.kaftap');
  await save(tab, file);

  const findings = await diagnoseCapture(file);
  const serious = findings.filter(({ severity }) => severity !== 'info').map(({ rule }) => rule);
  expect(serious.sort()).toEqual(['assignor-mismatch', 'oauth-token-expired', 'scram-wrong-password']);
  const { frames } = await showCapture(file);
  const recorded = JSON.parse(
    await readFile(new URL('../../main/demo/recording.json', import.meta.url), 'utf8'),
  );
  expect(frames).toHaveLength(recorded.steps.filter(({ hex }) => hex !== null).length);
  expect(new Set(frames.flatMap(({ labels }) => labels))).toEqual(
    new Set(['raw-sasl', 'masked', 'versions-rewritten', 'addresses-rewritten']),
  );
  expect(frames.map(({ api }) => api)).toEqual(expect.arrayContaining(['Produce', 'Fetch']));

  await tab.page.goto((await serve('web', file, '--listen', '0')).url);
  await expect(tab.page.getByRole('banner')).toContainText('demo.kaftap');
  await expect(tab.page.getByText('This is a replay')).toBeVisible();
  expect(tab.pageErrors).toEqual([]);
});

test('a browser opens a dropped pcap, and downloads its report', async ({ tab, serve, folder }) => {
  const pcap = join(folder, 'login.pcap');
  await writeFile(pcap, pcapOf(segmentsOf(loadRecording('java-scram-256-wrong-password'))));
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  await expect(tab.button('Open a file…')).toBeVisible();
  await dropFile(tab.page, pcap);
  await tab.button('Export').click();
  await tab.page.getByLabel('HTML report').check();
  const download = tab.page.waitForEvent('download');
  await tab.button('Export…').click();
  expect((await download).suggestedFilename()).toBe('login-export.html');
  await tab.page.setContent(await readFile(await (await download).path(), 'utf8'));
  await expect(tab.page.getByRole('heading', { level: 1 })).toContainText('Wrong SCRAM password');
});

test('a browser adds a key log to a pcap whose upload is gone', async ({ tab, serve }) => {
  const base = fileURLToPath(new URL('../../fixtures/key-logs/kafkajs-chacha-refused', import.meta.url));
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  await expect(tab.button('Open a file…')).toBeVisible();
  await dropFile(tab.page, `${base}.pcap`);
  const [chooser] = await Promise.all([
    tab.page.waitForEvent('filechooser'),
    tab.button('Add a key log…').click(),
  ]);
  await chooser.setFiles(`${base}.keys`);
  await expect(tab.findings).toContainText('Wrong SCRAM password');
});

test('a browser checks an uploaded configuration, which may use nothing of the server’s', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  const file = join(folder, 'recipe.yml');
  const settings = {
    'security.protocol': 'SASL_PLAINTEXT',
    'sasl.mechanism': 'PLAIN',
    'sasl.username': 'alice',
  };
  const consumer_config = { ...settings, 'sasl.password': ['$', '{TMPDIR}'].join('') };
  await writeFile(file, JSON.stringify({ connection: { bootstrap: lab.address('sasl'), consumer_config } }));
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  const chooser = tab.page.waitForEvent('filechooser');
  await tab.chooseProxy();
  await tab.button('Import a configuration…').click();
  await (await chooser).setFiles(file);
  await expect(tab.page.getByRole('list', { name: 'Problems in the file' })).toContainText(
    'holds a variable',
  );

  await tab.button('Check its login…').click();
  const ran = join(folder, 'ran');
  await submitCheck(tab, { Login: 'OAUTHBEARER', 'Token source': 'Command', Command: `touch ${ran}` });
  await expect(checkForm(tab).getByRole('alert')).toContainText('A browser may not use');
  await submitCheck(tab, { Login: 'PLAIN', Password: lab.users.alice.password });
  await expect(checkReport(tab)).toContainText('Accepted: PLAIN as alice');
  expect(await readdir(folder)).not.toContain('ran');
});

test('a browser runs nothing, but shows a run from the terminal until Ctrl+C', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  await tab.page.goto((await serve('web')).url);
  for (const way of ['Run a command', 'Attach to a JVM']) {
    await tab.button(way).click();
    await expect(tab.page.getByRole('main')).toContainText('A browser can run nothing and attach to nothing');
    await expect(tab.page.getByRole('textbox')).toHaveCount(0);
  }

  await writeBilling(folder, lab, WRONG_PASSWORD);
  const run = await serve('run', '--web', '--', process.execPath, join(folder, 'billing.js'));
  await tab.page.goto(run.url);
  await expect(tab.topBar).toContainText('Exit code 3');
  await run.waitFor(/stays until Ctrl\+C/);
  await tab.page.reload();
  await expect(tab.findings).toContainText('Wrong SCRAM password');
  await expect(tab.button('Run again')).toHaveCount(0);
  expect(tab.pageErrors).toEqual([]);
  expect(await run.stop('SIGINT')).toMatchObject({ code: 3, stdout: expect.stringContaining('Connecting') });
});
