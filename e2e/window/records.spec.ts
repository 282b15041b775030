import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runClient } from '../lab/clients/clients.ts';
import { CODECS, exchangeRecords } from '../lab/clients/record-exchange.ts';
import { expect, test } from './fixtures.ts';

test("records in every codec, and a group's assignment, show as they were sent", async ({ app, lab }) => {
  const bar = app.page.getByRole('combobox', { name: 'Filter' });
  const lines = app.details.getByRole('listbox', { name: 'Records' });
  const selected = app.details.getByRole('region', { name: 'Selected record' });
  const topic = await lab.createTopic('orders');
  await exchangeRecords('confluent-kafka', await app.startProxy(lab.address('plaintext')), topic);

  await bar.fill('api == Produce && direction == request');
  await expect(app.rows()).toHaveCount(CODECS.length);
  for (const [index, codec] of CODECS.entries()) {
    await app.rows().nth(index).click();
    await app.details.getByRole('tab', { name: 'Records' }).click();
    await expect(lines.getByRole('option').first()).toHaveText(
      new RegExp(`30 records, [\\d.]+ (B|KiB)${codec === 'none' ? '' : `, ${codec}`}$`),
    );
    await expect(selected).toContainText('"id": 9007199254740993, "customer": "Zoë"');
  }
  await expect(selected).toContainText(/Header trace-id.*7f3a.*Header retry null/);
  await selected.getByRole('tablist', { name: 'Form of Key' }).getByRole('tab', { name: 'Hex' }).click();
  await expect(selected).toContainText('6f 72 64 65 72 2d 31');
  expect(await app.axeViolations()).toEqual([]);

  await lines.press('ArrowDown');
  await expect(selected).toContainText('schema 100001');
  await app.button('Copy Value').click();
  await expect.poll(() => app.clipboard()).toBe('{\n  "id": 2\n}');
  await lines.press('End');
  await expect(selected).toContainText('shipped order 29');

  await bar.fill('api == Fetch && "30 records"');
  await expect(app.rows('Produce')).toHaveCount(0);
  await app.rows('lz4').click();
  await expect(app.details.getByRole('heading', { level: 2 })).toHaveText(/^Fetch/);
  await lines.press('End');
  await expect(lines.getByRole('option', { selected: true })).toContainText('cut short');

  await bar.fill(`group == ${topic} && api == SyncGroup && direction == response`);
  await app.rows('SyncGroup').click();
  await app.details.getByRole('tab', { name: 'Members' }).click();
  await expect(app.details.getByRole('listitem')).toContainText(`Assigned${topic}[0]`);
});

test('without "Keep record contents", none is shown or saved', async ({ app, lab, folder }) => {
  await app.chooseProxy();
  await app.page.getByText('Further options').click();
  await app.page.getByLabel('Keep record contents in the capture').uncheck();
  const bootstrap = await app.startProxy(lab.address('plaintext'));
  const action = { kind: 'produce', topic: await lab.createTopic('orders'), count: 1 } as const;
  expect(await runClient('kafkajs', { bootstrap, action })).toMatchObject({ produced: 1 });

  await app.rows('Produce', 'records not kept').click();
  await app.details.getByRole('tab', { name: 'Records' }).click();
  await expect(app.details).toContainText('The records were not kept');
  await app.page.getByRole('combobox', { name: 'Filter' }).fill('value ~ record');
  await expect(app.page.getByText('The records of 1 frame were not kept')).toBeVisible();
  await app.button('Clear the filter').click();
  await app.showView('Records');
  await expect(app.page.getByText('The records were not kept')).toBeVisible();
  const file = join(folder, 'bare.kaftap');
  await app.chooseFile(file);
  await app.menu('save-capture');
  await expect.poll(() => readFile(file, 'latin1').catch(() => '')).toContain(action.topic);
  expect(await readFile(file, 'latin1')).not.toContain('record-0');
});
