// The Diff, Versions and Overview views, on real traffic.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Locator } from '@playwright/test';
import { runClient } from '../lab/clients/clients.ts';
import { runKaftap, showCapture } from '../lab/kaftap-cli.ts';
import type { App } from './app.ts';
import { expect, test } from './fixtures.ts';
import { failToLogIn, logIn, produceAndConsume, SCRAM, WRONG_PASSWORD } from './traffic.ts';

/** The row of a table whose heading is this. */
function line(app: App, name: string | RegExp): Locator {
  const heading = app.page.getByRole('rowheader', { name, exact: true });
  return app.page.getByRole('row').filter({ has: heading });
}

function verdict(app: App): Locator {
  return app.page.getByRole('region', { name: 'Diff' }).getByRole('status');
}

async function expectAccessible(app: App): Promise<void> {
  for (const theme of ['dark', 'light'] as const) {
    await app.setTheme(theme);
    expect(await app.axeViolations()).toEqual([]);
  }
}

test('a failed login is compared with a working one, in one capture or two, as on the command line', async ({
  app,
  lab,
  folder,
}) => {
  const { page } = app;
  const address = await app.startProxy(lab.address('sasl'));
  await failToLogIn('kafka-python-2.0.2', address, 'billing-worker', { ...SCRAM, password: WRONG_PASSWORD });
  await app.button('Show why').click();
  await app.button('Compare with a working login').first().click();
  await expect(page.getByText('No working login to compare with')).toBeVisible();
  await app.button('Try the login with a known-good client…').click();
  await expect(page.getByRole('dialog').getByLabel('Login', { exact: true })).toHaveValue(SCRAM.mechanism);
  await expect(page.getByRole('dialog').getByLabel('User')).toHaveValue('alice');
  await app.button('Cancel').click();

  expect(await logIn('confluent-kafka', address, 'orders-service', SCRAM)).toBe(true);
  await expect(verdict(app)).toContainText('The outcomes part at “Server final”');
  await expect(line(app, 'different Server final')).toContainText(
    /broker closed, no reply.*outcomes part here/,
  );
  await expect(line(app, 'different Framing')).toContainText(/SaslAuthenticate v\d\s*legacy raw/);
  await expect(line(app, 'same Mechanism')).toContainText('SCRAM-SHA-512');
  await expect(line(app, 'different Metadata')).toContainText('not reached');
  await expectAccessible(app);

  const file = join(folder, 'both.kaftap');
  await app.chooseFile(file);
  await app.menu('save-capture');
  await expect(page.getByText('Capture saved')).toBeVisible();
  const printed = await runKaftap(['diff', `${file}#1`]);
  expect(printed.stdout).toContain((await verdict(app).innerText()).trim());

  await test.step('nonces differ only when nothing is ignored', async () => {
    await expect(line(app, /Nonce/)).toHaveCount(0);
    await page.getByLabel('Ignore nonces').uncheck();
    await expect(line(app, 'different Nonce')).toHaveCount(3);
    await page.getByLabel('Ignore nonces').check();
  });

  await test.step('a second capture is refused if it is none, and otherwise takes the left side', async () => {
    await writeFile(join(folder, 'notes.txt'), 'hello');
    await app.chooseFile(join(folder, 'notes.txt'));
    await app.button('Second capture…').click();
    await expect(page.getByText('is not a Kaftap capture')).toBeVisible();
    await app.chooseFile(file);
    await app.button('Second capture…').click();
    await expect(page.getByRole('columnheader', { name: /Working: .* in both.kaftap/ })).toBeVisible();
    await page.getByLabel('Right connection').selectOption(
      await page
        .getByLabel('Left connection')
        .inputValue()
        .then((key) => key.replace('other ', '')),
    );
    await expect(verdict(app)).toHaveText('No difference.');
    await app.button('Close both.kaftap').click();
    await expect(page.getByRole('columnheader', { name: /both.kaftap/ })).toHaveCount(0);
  });

  await test.step('two frames are compared, and one with what was forwarded', async () => {
    const { frames } = await showCapture(file);
    const metadata = frames.find(({ labels }) => labels.includes('addresses-rewritten'));
    await page.getByRole('tablist', { name: 'What to compare' }).getByRole('tab', { name: 'Frames' }).click();
    await page.getByLabel('Left frame').fill(String(metadata?.id));
    await page.getByLabel('Right frame').fill('99999');
    await expect(page.getByText('There is no frame 99999 in this capture')).toBeVisible();
    await page.getByLabel('Right frame').fill(String(metadata?.id));
    await page.getByLabel('as forwarded').last().check();
    await expect(line(app, 'different Brokers[node 1].Port')).toContainText(
      lab.address('sasl').split(':')[1],
    );
    await expectAccessible(app);

    await app.scope('All traffic').click();
    await app.showView('Frames');
    await page.getByRole('combobox', { name: 'Filter' }).fill('api == SaslHandshake && direction == request');
    await expect(page.getByRole('search')).toContainText(/\d matches/);
    await app.rows('SaslHandshake v0').first().click();
    await app.button('Compare').click();
    await app.rows('SaslHandshake v1').first().click();
    await page.keyboard.press('ControlOrMeta+D');
    await expect(line(app, 'different ClientId')).toContainText(/billing-worker\s*orders-service/);
  });
});

test('versions and traffic are summed up, a cap applies to new connections, and a selection lists its frames', async ({
  app,
  lab,
}) => {
  const { page } = app;
  const filter = page.getByRole('combobox', { name: 'Filter' });
  const address = await app.startProxy(lab.address('sasl'));
  await produceAndConsume(lab, address);

  await app.showView('Versions');
  const metadata = line(app, 'Metadata');
  await expect(metadata).toContainText(/v6 orders-service.*v1 (v0 )?billing-worker/);
  await expect(metadata.locator('.version-lane')).toHaveText(['6', /^0?1$/]);
  await expect(line(app, /^Fetch\b.*Kafka 4 removed 0–3/)).toContainText(/4–\d+/);
  const cap = page.getByLabel('Cap for Metadata');
  await cap.fill('9..2');
  await cap.press('Enter');
  await expect(metadata.getByRole('alert')).toContainText('minimum above its maximum');
  await cap.fill('..4');
  await cap.press('Enter');
  await expect(metadata).toContainText('0–4 for new connections');
  await expect(cap).toHaveValue('0..4');
  await expect(page.getByRole('banner')).toContainText('1 cap');
  expect(await logIn('confluent-kafka', address, 'capped', SCRAM)).toBe(true);
  await expect(metadata).toContainText(/0–4\s*your cap.*v4 capped/);
  await expectAccessible(app);
  await cap.fill('');
  await cap.press('Enter');
  // Producing to every partition makes it ask each broker for its versions.
  const action = {
    kind: 'produce',
    topic: await lab.createTopic('spread', { partitions: 3 }),
    count: 6,
  } as const;
  const free = await runClient('confluent-kafka', {
    bootstrap: address,
    clientId: 'free',
    login: SCRAM,
    action,
  });
  expect(free.produced).toBe(6);
  await expect(metadata).toContainText(/v1\d free/);

  await metadata.getByRole('listitem').filter({ hasText: 'capped' }).getByRole('button').click();
  await expect(filter).toHaveValue('api == Metadata && version == 4 && client == capped');
  await expect(app.rows().first()).toContainText('Metadata v4');
  await app.showView('Versions');

  await app.button('Compare brokers').click();
  await expect(verdict(app)).toHaveText('No difference.');

  await app.showView('Overview');
  await expect(line(app, /^Fetch\b/)).toContainText('waits by design');
  const countProduces = () =>
    line(app, /^Produce\b/)
      .getByRole('cell')
      .first()
      .innerText()
      .then(Number);
  await expect.poll(countProduces).toBeGreaterThanOrEqual(9);
  const produces = await countProduces();
  await expectAccessible(app);
  await line(app, /^Produce\b/).click();
  await expect(filter).toHaveValue('api == Produce');
  await expect(page.getByText(`${produces * 2} matches`)).toBeVisible();

  await app.showView('Overview');
  await page.getByRole('tab', { name: 'By client' }).click();
  await app.button('capped').click();
  await expect(filter).toHaveValue('client == capped');

  await app.showView('Overview');
  const chart = page.getByRole('slider', { name: 'Traffic over time' });
  await chart.hover({ position: { x: 1, y: 50 } });
  await page.mouse.down();
  await chart.hover({ position: { x: 200, y: 50 } });
  await page.mouse.up();
  await expect(filter).toHaveValue(/^time < [\d.]+$/);
  await app.showView('Overview');
  for (const key of ['End', 'Shift+ArrowLeft', 'Enter']) await chart.press(key);
  await expect(filter).toHaveValue(/^time >= [\d.]+ && time < [\d.]+$/);
  await expect(app.rows(/\S/).first()).toBeVisible();
});
