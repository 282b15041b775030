// Electron's own crypto lacks ChaCha20-Poly1305, and its AES is BoringSSL's, so each kind of suite is read here too.
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { dropFile } from './drop-file.ts';
import { expect, test } from './fixtures.ts';

const fixture = (name: string): string =>
  fileURLToPath(new URL(`../../fixtures/key-logs/${name}`, import.meta.url));

test('ciphertext offers to add a key log, and takes a dropped one', async ({ app, folder }) => {
  const { page } = app;
  await dropFile(page, fixture('java-cbc.keys'));
  await expect(page.getByText('A key log decrypts a pcap or a pcapng: open that first')).toBeVisible();
  await dropFile(page, fixture('kafkajs-chacha-refused.pcap'));
  await expect(app.findings).toContainText('TLS hides what was said on 1 connection');
  expect(await app.axeViolations()).toEqual([]);

  const add = async (path: string): Promise<void> => {
    await app.chooseFile(path);
    await app.button('Add a key log…').click();
  };
  await writeFile(join(folder, 'notes.txt'), 'no keys');
  await add(join(folder, 'notes.txt'));
  await expect(page.getByText('notes.txt holds no TLS keys')).toBeVisible();
  await add(fixture('java-cbc.keys'));
  await expect(page.getByText(/Connection 1 is not decrypted.*the key log lacks its key/)).toBeVisible();
  await add(fixture('kafkajs-chacha-refused.keys'));
  await expect(app.findings).toContainText('Wrong SCRAM password');
  await expect(app.button('Add a key log…')).toBeHidden();

  // A drop is lost if the list under it is still being drawn.
  for (const [name, frames] of [
    ['java-cbc', '8 frames'],
    ['java-key-updates', '48 frames'],
  ]) {
    await expect(app.rows('TLS established').first()).toBeVisible();
    await dropFile(page, fixture(`${name}.pcap`));
    await expect(app.rows('TLS data').first()).toBeVisible();
    await dropFile(page, fixture(`${name}.keys`));
    await expect(app.statusBar).toContainText(frames);
  }
});
