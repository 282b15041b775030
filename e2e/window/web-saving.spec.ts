import { readdir, readFile, writeFile } from 'node:fs/promises';
import { connect } from 'node:net';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { request } from '../../main/testing/messages.ts';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { loadRecording } from '../../main/testing/recordings.ts';
import { diagnoseCapture, showCapture } from '../lab/kaftap-cli.ts';
import { dropFile } from './drop-file.ts';
import { expect } from './fixtures.ts';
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
  await expect(page.getByText('notes.txt is not a')).toBeHidden();

  await tab.showView('Diff');
  const chooser = page.waitForEvent('filechooser');
  await tab.button('Second capture…').click();
  await (await chooser).setFiles(file);
  await expect(page.getByRole('columnheader', { name: /#1 billing in Prüfung 1.kaftap/ })).toBeVisible();
  expect(tab.pageErrors).toEqual([]);

  expect(await server.stop('SIGINT')).toMatchObject({ code: 0, stdout: '' });
  expect(await readdir(join(folder, 'tmp'))).toEqual([]);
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
