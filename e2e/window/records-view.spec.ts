import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runClient } from '../lab/clients/clients.ts';
import { expect } from './fixtures.ts';
import { layoutFaults } from './layout.ts';
import { produceAndConsume } from './traffic.ts';
import { test } from './web-fixtures.ts';

test('a record is found, followed to its commit and exported, by keyboard and in a browser', async ({
  app,
  lab,
  folder,
  serve,
  tab,
}) => {
  const { keyboard } = app.page;
  const bar = app.page.getByRole('combobox', { name: 'Filter' });
  const steps = app.page.getByRole('region', { name: 'Where it went' }).getByRole('listitem');
  const address = await app.startProxy(lab.address('sasl'));
  await app.showView('Records');
  await produceAndConsume(lab, address);
  await expect(app.recordRows('produced', 'billing-worker')).toHaveCount(3);
  await expect(app.recordRows('fetched', 'orders-service')).toHaveCount(3);

  await app.showView('Frames');
  await bar.fill('record-1');
  await app.button('Search keys and values').click();
  await expect(app.recordRows()).toHaveCount(2);
  await app.records.press('Home');
  await expect(steps).toContainText([
    'Produced by billing-worker',
    /^\+.*s.*Acknowledged at offset 1/,
    /Fetched by orders-service in group orders.*, at offset 1/,
    /Group orders.* committed offset 3/,
  ]);
  expect(await layoutFaults(app.page)).toEqual([]);
  expect(await app.axeViolations()).toEqual([]);
  await keyboard.press('ControlOrMeta+c');
  await expect.poll(() => app.clipboard()).toMatch(/^record-1-x+$/);

  await keyboard.press('Enter');
  await expect(app.details.getByRole('listbox').getByRole('option', { selected: true })).toHaveText(
    /^1 .*record-1/,
  );
  await app.button('Follow this record').click();
  await expect(app.recordRows('produced')).toHaveAttribute('aria-selected', 'true');
  await steps.last().getByRole('button').press('Enter');
  await expect(app.details.getByRole('heading', { level: 2 })).toHaveText(/^OffsetCommit/);

  await app.showView('Records');
  await app.button('Clear the filter').click();
  await expect(app.recordRows('produced', 'record-1')).toHaveAttribute('aria-selected', 'true');
  await app.records.press('ArrowDown');
  await expect(app.details).toContainText('record-2');
  await keyboard.press('ControlOrMeta+g');
  await app.page.getByRole('menuitem', { name: 'key == key-2', exact: true }).press('Enter');
  await expect(app.recordRows()).toHaveCount(2);

  const [exported, saved] = [join(folder, 'records.jsonl'), join(folder, 'saved.kaftap')];
  await app.button('Copy list').click();
  await expect(app.page.getByText('Copied 2 records as JSON lines')).toBeVisible();
  const copied = await app.clipboard();
  expect(
    copied
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line)),
  ).toMatchObject([
    { keyText: 'key-2', logOffset: '2', outcome: 'acknowledged' },
    { keyText: 'key-2', logOffset: '2', outcome: 'delivered' },
  ]);
  await app.chooseFile(exported);
  await app.button('Export list…').click();
  await expect.poll(() => readFile(exported, 'utf8').catch(() => '')).toBe(copied);

  await app.chooseFile(saved);
  await app.menu('save-capture');
  await expect(app.page.getByText('Capture saved')).toBeVisible();
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  await tab.chooseFiles('Open a file…', saved);
  await tab.showView('Records');
  await tab.page.getByRole('combobox', { name: 'Filter' }).fill('key == key-2');
  await expect(tab.recordRows()).toHaveCount(2);
  const download = tab.page.waitForEvent('download');
  await tab.button('Export list…').click();
  expect(await readFile(await (await download).path(), 'utf8')).toBe(copied);
});

test("a followed record's steps show a lost reply and its resend, and grow with the traffic", async ({
  app,
  lab,
}) => {
  const steps = app.page.getByRole('region', { name: 'Where it went' }).getByRole('listitem');
  const topic = await lab.createTopic('orders');
  const bootstrap = await app.startProxy(lab.address('plaintext'));
  await app.button('Faults').click();
  await app.button('Lose an acknowledgement').click();
  await expect(app.button('1 fault on')).toBeVisible();
  await app.page.keyboard.press('Escape');
  await runClient('confluent-kafka', { bootstrap, action: { kind: 'produce', topic, count: 1 } });
  await app.showView('Records');
  await app.recordRows('produced').first().click();
  const sent = [
    /Produced/,
    /Acknowledged at offset 0 withheld by a fault/,
    /Produced.*likely a resend/,
    /Acknowledged at offset 1/,
  ];
  await expect(steps).toHaveText(sent);

  await runClient('kafkajs', { bootstrap, action: { kind: 'consume', topic, group: topic, count: 1 } });
  await expect(steps).toContainText([...sent, /Fetched.*offset 0/, /Fetched.*offset 1 delivered again/]);
});
