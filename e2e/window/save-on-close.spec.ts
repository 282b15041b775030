import { once } from 'node:events';
import { connect } from 'node:net';
import { join } from 'node:path';
import { request } from '../../main/testing/messages.ts';
import { expect, test } from './fixtures.ts';

test('Save… in the close prompt keeps the capture to its end, and changes nothing if cancelled', async ({
  app,
  lab,
  folder,
}) => {
  const [host, port] = (await app.startProxy(lab.address('plaintext'))).split(':');
  const client = connect(Number(port), host).on('error', () => {});
  const ask = async (): Promise<void> => {
    client.write(request('ApiVersions', 0));
    await once(client, 'data');
  };
  await ask();
  await expect(app.statusBar).toContainText('2 frames');

  await app.chooseFile('');
  await app.menu('new-capture');
  await app.button('Save…').click();
  await ask();
  await expect(app.statusBar).toContainText('4 frames');
  await expect(app.statusBar).toContainText('1 open');
  await expect(app.statusBar).toContainText('Not saved');

  await app.chooseFile(join(folder, 'whole.kaftap'));
  await app.menu('new-capture');
  await app.button('Save…').click();
  await app.button('Open a file…').click();
  await expect(app.statusBar).toContainText('4 frames');
  // The connection was cut off only after the file was first written.
  await expect(app.rows(/closed/i)).toHaveCount(1);
});
