import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { Tunnel } from './browser.ts';
import { expect } from './fixtures.ts';
import { writeBilling } from './programs.ts';
import { logIn, SCRAM, WRONG_PASSWORD } from './traffic.ts';
import { test } from './web-fixtures.ts';
import { WindowPage } from './window-page.ts';

async function secondTab({ page }: WindowPage, url: string): Promise<WindowPage> {
  const second = new WindowPage(await page.context().newPage());
  await second.page.goto(url);
  return second;
}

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

  const flow = tunnel.stall();
  await expect(tab.topBar).toContainText('Not connected');
  await tab.button('Save').click();
  const refusal = page.getByRole('alert').filter({ hasText: 'could not be reached, so nothing was saved' });
  await expect(refusal).toBeVisible();
  flow();
  await expect(tab.topBar).toContainText('Recording');
  await page.keyboard.press('ControlOrMeta+K');
  await expect(page.getByRole('option', { name: 'New Capture' })).not.toContainText('Ctrl');
  await refusal.getByRole('button', { name: 'Dismiss' }).click();
  await expect(refusal).toBeHidden();
  await page.getByRole('option', { name: 'Theme: Dark' }).click();
  await page.reload();
  await expect(page.locator('html')).toHaveCSS('color-scheme', 'dark');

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
