import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { request } from '../../main/testing/messages.ts';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import { recordSample } from '../../main/testing/record-samples.ts';
import { loadRecording } from '../../main/testing/recordings.ts';
import { showCapture } from '../lab/kaftap-cli.ts';
import { dropFile } from './drop-file.ts';
import { expect, test } from './fixtures.ts';

test('a dropped pcap opens, and leaves as the Export dialog previews it', async ({ app, folder }) => {
  const { page } = app;
  const [pcap, foreign] = [join(folder, 'login.pcap'), join(folder, 'notes.txt')];
  const names = ['kafkajs-plain-ok', 'java-scram-256-wrong-password'];
  const segments = names.flatMap((name, at) =>
    segmentsOf(loadRecording(name), { ports: { client: 50000 + at, broker: 9092 } }),
  );
  await writeFile(pcap, pcapOf(segments));
  await writeFile(foreign, 'not a capture');

  await dropFile(page, pcap);
  await expect(app.findings).toContainText('Wrong SCRAM password');
  await dropFile(page, foreign);
  await expect(page.getByText('notes.txt is not a Kaftap capture')).toBeVisible();
  await expect(app.statusBar).toContainText('2 connections');

  await app.scope(/All traffic/).click();
  await app.button('Export').click();
  const dialog = page.getByRole('dialog', { name: 'Export' });
  const preview = dialog.locator('pre');
  await expect(preview).toContainText('user “victor”');
  await dialog.getByLabel('Anonymize').check();
  await expect(dialog).toContainText('victor → user-2');
  await expect(preview).toContainText('user “user-2”');
  expect(await app.axeViolations()).toEqual([]);

  await app.chooseFile(join(folder, 'missing', 'ticket.md'));
  await app.button('Export…').click();
  await expect(dialog.getByRole('alert').filter({ hasText: 'no such file' })).toBeVisible();
  const previewed = await preview.textContent();
  await app.chooseFile(join(folder, 'ticket.md'));
  await app.button('Export…').click();
  await expect(dialog).toBeHidden();
  expect(await readFile(join(folder, 'ticket.md'), 'utf8')).toBe(previewed);

  await app.scope(/PLAIN as checkout/).click();
  await app.menu('export');
  await expect(dialog.getByLabel('Connection 1')).toBeChecked();
  await dialog.getByLabel('pcapng').check();
  await expect(dialog).toContainText('8 frames on 1 connection');
  await app.chooseFile(join(folder, 'one.pcapng'));
  await app.button('Export…').click();
  await expect(dialog).toBeHidden();
  const { frames } = await showCapture(join(folder, 'one.pcapng'));
  expect([frames.length, frames[4].sasl.user]).toEqual([8, 'user-1']);
});

test('records and unconfirmed user names leave only when asked for', async ({ launch, folder }) => {
  const pcap = join(folder, 'login.pcap');
  const TopicData = [{ Name: 'orders', PartitionData: [{ Records: recordSample('v2 gzip') }] }];
  const produce = {
    steps: [{ ms: 1, from: 'client', hex: request('Produce', 7, { TopicData }).toString('hex') }],
  };
  const segments = [loadRecording('java-plain-wrong-password'), produce].flatMap((recording, at) =>
    segmentsOf(recording, { ports: { client: 50000 + at, broker: 9092 } }),
  );
  await writeFile(pcap, pcapOf(segments));
  const user = (await showCapture(pcap)).frames.find(({ sasl }) => sasl?.user).sasl.user;
  const short = `${user.slice(0, 2)}...(${user.length})`;
  const app = await launch([pcap]);

  await app.scope(/PLAIN as/).click();
  await app.showView('Handshake');
  await app.button('Copy report').first().click();
  await expect.poll(() => app.clipboard()).toContain(`user “${short}”`);
  expect(await app.clipboard()).toContain('are shortened');
  expect(await app.clipboard()).not.toContain(user);

  await app.scope(/All traffic/).click();
  await app.menu('export');
  const dialog = app.page.getByRole('dialog', { name: 'Export' });
  const [records, users] = [dialog.getByLabel('Include records'), dialog.getByLabel('Keep user names')];
  await expect(records).toBeDisabled();
  await dialog.getByLabel('Kaftap capture').check();
  await expect(dialog).toContainText('No keys, values or headers of records leave.');
  await expect(dialog).toContainText(`${user} → ${short}`);
  await records.check();
  await users.check();
  await expect(dialog).toContainText('records leave as they are');
  await expect(dialog.locator('pre')).toContainText(`user ${user}`);
  await dialog.getByLabel('Anonymize').check();
  for (const choice of [records, users]) {
    await expect(choice).toBeDisabled();
    await expect(choice).not.toBeChecked();
  }
  await dialog.getByLabel('Anonymize').uncheck();
  await app.chooseFile(join(folder, 'whole.kaftap'));
  await app.button('Export…').click();
  await expect(dialog).toBeHidden();
  expect((await readFile(join(folder, 'whole.kaftap'))).includes(recordSample('v2 gzip'))).toBe(true);

  await app.menu('export');
  for (const choice of [records, users]) await expect(choice).not.toBeChecked();
  await app.button('Cancel').click();
  await dropFile(app.page, join(folder, 'whole.kaftap'));
  await expect(
    app.page.getByText('This export holds the keys, values and headers of records.'),
  ).toBeVisible();
});

test('an export of nothing cannot be started, and a message shows over its dialog', async ({
  launch,
  folder,
}) => {
  const [pcap, foreign] = [join(folder, 'login.pcap'), join(folder, 'notes.txt')];
  await writeFile(pcap, pcapOf(segmentsOf(loadRecording('kafkajs-plain-ok'))));
  await writeFile(foreign, 'not a capture');
  const app = await launch([pcap]);
  const { page } = app;
  const bar = page.getByRole('combobox', { name: 'Filter' });
  await bar.fill('size > 100000');
  await bar.press('Enter');
  await expect(app.rows(/\S/)).toHaveCount(0);

  await app.menu('export');
  const dialog = page.getByRole('dialog', { name: 'Export' });
  await expect(dialog).toContainText('No frame matches the filter');
  await expect(app.button('Export…')).toBeDisabled();
  await dialog.getByLabel('Whole capture').check();
  await expect(app.button('Export…')).toBeEnabled();

  await dropFile(page, foreign);
  await expect(page.locator(':popover-open')).toContainText('notes.txt is not a Kaftap capture');
  const message = await page.locator(':popover-open').boundingBox();
  expect(message.y + message.height).toBeLessThan((await app.button('Export…').boundingBox()).y);
});
