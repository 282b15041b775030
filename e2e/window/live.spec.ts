import { once } from 'node:events';
import { readFile, writeFile } from 'node:fs/promises';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from './fixtures.ts';
import { produceAndConsume } from './traffic.ts';

test('kafka-python 2.0.2 and KafkaJS work through the app, which shows raw SASL and a capped range', async ({
  app,
  lab,
  folder,
}) => {
  const address = await app.startProxy(lab.address('sasl'), { 'Version caps': 'Fetch=4..9' });
  await expect(app.page.getByText(`bootstrap.servers=${address}`)).toBeVisible();
  await produceAndConsume(lab, address);

  await test.step('the list follows the newest row until the user scrolls', async () => {
    await expect(app.statusBar).toContainText(', 0 open');
    await expect(app.rows().last()).toContainText('closed');
    await app.frames.hover();
    await app.page.mouse.wheel(0, -200);
    await app.button('Follow newest').click();
    await expect(app.button('Follow newest')).toBeHidden();
  });

  await test.step('kafka-python logs in with bare tokens, and its proof is masked', async () => {
    await app.scope(/^billing-worker/).click();
    await app.goToTop();
    await expect(app.rows('SaslHandshake v0', 'SCRAM-SHA-512').first()).toBeVisible();
    await expect(app.rows('legacy raw SASL', 'client-first, user alice').first()).toBeVisible();
    await expect(app.rows('legacy raw SASL', 'logged in').first()).toBeVisible();
    await app.rows('legacy raw SASL', 'client-final').first().click();
    await expect(app.details.getByRole('region', { name: 'In the token' })).toContainText(/Proof\s*masked/);
    await app.details.getByRole('grid', { name: 'Bytes' }).press('End');
    await expect(app.details.getByRole('gridcell', { name: 'masked' }).first()).toBeVisible();
  });

  await test.step('KafkaJS is offered the capped range, and both forms are kept', async () => {
    await app.scope(/^orders-service/).click();
    await app.goToTop();
    await app.rows('ApiVersions', 'rewritten').first().click();
    await app.details.getByRole('tab', { name: 'Changes' }).click();
    await app.details.getByRole('button', { name: /ApiKeys\[Fetch\]\.MaxVersion \d+ → 9 .*cap/ }).click();
    const selectedBytes = app.details.getByRole('gridcell', { selected: true });
    await expect(selectedBytes).toHaveText(['00', '09']);
    await app.details.getByRole('tab', { name: 'From broker' }).click();
    await expect(selectedBytes).toHaveText(['00', /^1[2-9a-f]$/]);
  });

  await test.step('a byte leads to its field', async () => {
    await app.details.getByRole('grid', { name: 'Bytes' }).press('ArrowLeft');
    await expect(app.details.getByRole('treeitem', { selected: true })).toContainText('MinVersion');
  });

  await test.step('the capture is saved without the password, and opens again', async () => {
    const file = join(folder, 'run.kaftap');
    const frames = await app.statusBar.getByText(/ frames$/).innerText();
    await app.chooseFile(file);
    await app.button('Save').click();
    await expect(app.statusBar).not.toContainText('Not saved');
    expect((await readFile(file)).includes(lab.users.alice.password)).toBe(false);
    await app.button('Stop').click();
    await app.button('New capture').click();
    await expect(app.page.getByRole('list', { name: 'Recent targets' })).toContainText(lab.address('sasl'));
    await app.button('Open a file…').click();
    await expect(app.statusBar).toContainText(frames);
    await expect(app.rows('ApiVersions').first()).toBeVisible();
  });
});

test('the start screen names what is wrong, beside its field', async ({ app, lab, folder }) => {
  const field = (name: string) => app.page.getByRole('textbox', { name, exact: true });
  await app.submitStart('localhost:99999');
  await expect(field('Broker address')).toHaveAccessibleDescription(/port/i);
  await app.submitStart(lab.address('sasl'), { 'Version caps': 'Fech=1..2' });
  await expect(field('Version caps')).toHaveAccessibleDescription(/Fech/);
  await expect(field('Version caps')).toBeFocused();

  const busy = createServer().listen(0, '127.0.0.1').unref();
  await once(busy, 'listening');
  await app.submitStart(lab.address('sasl'), {
    'Version caps': '',
    'Listen address': `127.0.0.1:${busy.address().port}`,
  });
  await expect(field('Listen address')).toHaveAccessibleDescription(/in use/);
  busy.close();

  await writeFile(join(folder, 'notes.txt'), 'These are notes, and no capture at all.');
  await app.chooseFile(join(folder, 'notes.txt'));
  await app.button('Open a file…').click();
  await expect(app.page.getByRole('alert').filter({ hasText: 'notes.txt' })).toBeVisible();
});
