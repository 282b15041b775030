import { runClient } from '../lab/clients/clients.ts';
import { expect, test } from './fixtures.ts';
import { heartbeatClient, startHeartbeatPeer } from './flood.ts';
import { SCRAM } from './traffic.ts';

test('a filter is completed, corrected, narrowed by a cell or field, and remembered', async ({
  launch,
  lab,
}) => {
  const app = await launch();
  const { keyboard } = app.page;
  const bar = app.page.getByRole('combobox', { name: 'Filter' });
  const [orders, audit] = await Promise.all([lab.createTopic('orders'), lab.createTopic('audit')]);
  const bootstrap = await app.startProxy(lab.address('sasl'));
  const produce = (topic: string, clientId: string) =>
    runClient('confluent-kafka', {
      bootstrap,
      clientId,
      login: SCRAM,
      action: { kind: 'produce', topic, count: 2 },
    });
  await produce(orders, 'billing');
  await expect(app.rows('Produce')).toHaveCount(4);

  await keyboard.press('Control+F');
  await keyboard.type('top');
  await keyboard.press('Tab');
  await keyboard.type('== ord');
  await expect(app.page.getByRole('option', { name: orders })).toBeVisible();
  expect(await app.axeViolations()).toEqual([]);
  await keyboard.press('ArrowDown');
  await keyboard.press('Enter');
  await keyboard.type('&& api == Prodce');
  await expect(app.page.getByRole('alert')).toHaveText(/No API is named "Prodce". Did you mean Produce\?/);
  await expect(app.page.locator('.filter-fault')).toHaveText('Prodce');
  await expect(bar).toHaveAttribute('aria-invalid', 'true');

  await bar.fill(`topic == ${orders} && api == produce`);
  await keyboard.press('Enter');
  await expect(app.rows()).toHaveCount(4);
  await produce(audit, 'audit');
  await produce(orders, 'checkout');
  await expect(app.page.getByRole('search')).toContainText('8 matches');
  await expect(app.rows('Produce', orders)).toHaveCount(8);

  await app.rows().first().getByRole('gridcell').nth(1).click({ button: 'right' });
  expect(await app.axeViolations()).toEqual([]);
  await app.page.getByRole('menuitem', { name: 'Exclude client == billing' }).click();
  await expect(bar).toHaveValue(`topic == ${orders} && api == produce && client != billing`);
  await expect(app.rows()).toHaveCount(4);

  await app.rows('at offset 3').click();
  await app.field('BaseOffset').click();
  await keyboard.press('Control+G');
  await expect(app.page.getByRole('menuitem').first()).toBeFocused();
  await keyboard.press('Enter');
  await expect(bar).toHaveValue(/ && body.Responses.PartitionResponses.BaseOffset == 3$/);
  await expect(app.rows()).toHaveCount(1);

  const filter = await bar.inputValue();
  await app.page.reload();
  await expect(bar).toHaveValue(filter);
  await expect(app.rows()).toHaveCount(1);
  await expect(app.rows()).toHaveAttribute('aria-selected', 'true');

  // A word is applied even though a suggestion would finish it.
  await bar.fill('Produ');
  await expect(app.page.getByRole('option', { name: 'api == Produce', exact: true })).toBeVisible();
  await expect(app.page.getByRole('search')).toContainText(/\d+ matches/);

  await bar.fill('user == nobody');
  await expect(app.page.getByText('No frame matches the filter yet')).toBeVisible();
  await app.quit();

  const again = await launch();
  await again.startProxy(lab.address('sasl'));
  await again.page.getByRole('combobox', { name: 'Filter' }).click();
  await expect(again.page.getByRole('option', { name: /client != billing recent/ })).toBeVisible();
});

test('a long search shows its progress, and the next filter ends it', async ({ app }) => {
  const bar = app.page.getByRole('combobox', { name: 'Filter' });
  const progress = app.page.getByRole('progressbar', { name: 'Searching the capture' });
  const client = heartbeatClient(await app.startProxy(await startHeartbeatPeer()));
  await client.send(150_000);
  await expect(app.statusBar).toContainText('300,000 frames');

  // So many words take minutes to search for, on any machine.
  await bar.fill(Array.from({ length: 800 }, (_, index) => `w${index}`).join('||'));
  await bar.press('Enter');
  await expect(progress).toBeVisible();
  await expect(app.page.getByRole('search')).toContainText(/0 matches in \d+%/);
  await bar.press('(');
  await expect(app.page.getByText('Not applied')).toHaveAttribute('title', /^Still filtered by w0/);
  await expect(progress).toBeVisible();

  await bar.fill('direction == response && frame > 100');
  await expect(app.page.getByRole('search')).toContainText(/1(49|50),\d{3} matches$/);
  client.close();
});
