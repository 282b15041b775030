import { join } from 'node:path';
import { showRecords } from '../lab/kaftap-cli.ts';
import {
  produceWithSchemas,
  REGISTRY_LOGIN,
  SCHEMA_FILES,
  SENT_VALUES,
  startRegistry,
} from '../lab/registry/registry.ts';
import { expect, test } from './fixtures.ts';

test('a registry, schema files and a chosen format decode records that are already shown', async ({
  app,
  lab,
  folder,
}) => {
  const selected = app.details.getByRole('region', { name: 'Selected record' });
  const dialog = app.page.getByRole('dialog', { name: 'Schemas' });
  const [registry, topic] = await Promise.all([startRegistry(), lab.createTopic('orders')]);
  try {
    await produceWithSchemas(await app.startProxy(lab.address('plaintext')), topic, registry.url);
    await app.page.getByRole('combobox', { name: 'Filter' }).fill('api == Produce && direction == request');
    await app.rows('Produce').first().click();
    await app.details.getByRole('tab', { name: 'Records' }).click();
    await expect(selected).toContainText('no registry is named');

    await app.button('Choose schemas…').click();
    await dialog.getByRole('textbox', { name: 'Schema Registry' }).fill(registry.url);
    await app.button('Use this registry').click();
    await expect(dialog.getByRole('alert')).toContainText('needs a login');
    await dialog.getByRole('button', { name: 'Close' }).click();
    await app.chooseFile(join(folder, 'early.kaftap'));
    await app.menu('save-capture');
    await expect(app.page.getByText(/Capture saved. Some schemas are missing.*needs a login/)).toBeVisible();
    await app.button('Dismiss').click();
    await app.button('Choose schemas…').first().click();
    await dialog.getByLabel('User').fill(REGISTRY_LOGIN.user);
    await dialog.getByLabel('Password or token').fill(REGISTRY_LOGIN.secret);
    await app.button('Use this registry').click();
    await expect(selected).toContainText('"amount": "-12345678901234567890.05"');
    const picker = app.page.waitForEvent('filechooser');
    await app.button('Add files…').click();
    await (await picker).setFiles(SCHEMA_FILES);
    await expect(dialog).toContainText('money.proto');
    expect(await app.axeViolations()).toEqual([]);
    await dialog.getByRole('button', { name: 'Close' }).click();

    const file = join(folder, 'saved.kaftap');
    await app.chooseFile(file);
    await app.menu('save-capture');
    const saved = () =>
      showRecords(file, 'api == Produce').then(({ record }) =>
        record.map(({ valueDecoded }) => valueDecoded),
      );
    await expect
      .poll(() => saved().catch(() => []))
      .toEqual(expect.arrayContaining(Object.values(SENT_VALUES)));

    const [inAvro, inProtobuf] = ['value.total.amount < -1000.5', 'value.lines.change == -3'];
    const casesOf = async (filter) =>
      (await showRecords(file, filter)).record.map(({ headers }) =>
        Buffer.from(headers[0].value, 'hex').toString(),
      );
    expect(await casesOf(inAvro)).toEqual(['avro', 'avro-header']);
    expect(await casesOf(inProtobuf)).toEqual(['protobuf', 'protobuf-text']);
    await app.button('Follow this record').click();
    await app.button('Follow this key').click();
    await expect(app.page.getByRole('combobox', { name: 'Filter' })).toHaveValue('key == k1');
    await app.button('Filter by this…').click();
    await app.page.getByRole('menuitem', { name: 'value.due == 1969-12-31', exact: true }).click();
    // The third has no schema id, and a schema file decodes it.
    await expect(app.recordRows()).toHaveText(Array(3).fill(/k1.*"due"/));
    await app.page.getByRole('combobox', { name: 'Filter' }).fill(`${inProtobuf} && header.case ~ protobuf-`);
    await expect(app.recordRows()).toHaveText([/-9007199254740993/]);

    await app.records.press('Home');
    await selected.getByRole('combobox', { name: /^Format of the keys/ }).selectOption('hex');
    await expect(app.recordRows().first()).toContainText(/0x00000000..046b31/);
  } finally {
    await registry.stop();
  }
});
