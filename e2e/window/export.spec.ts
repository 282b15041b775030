import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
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
  await expect(dialog.getByRole('alert')).toContainText('no such file');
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
