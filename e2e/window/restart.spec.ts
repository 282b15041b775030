import { runClient } from '../lab/clients/clients.ts';
import { freePort } from '../lab/ports.ts';
import { expect, test } from './fixtures.ts';

test('after Stop and Start, each broker’s old port is open before any client bootstraps', async ({
  launch,
  lab,
}) => {
  const app = await launch();
  const fields = { 'Listen address': `127.0.0.1:${await freePort()}` };
  const action = { kind: 'metadata' } as const;
  const bootstrap = await app.startProxy(lab.address('plaintext'), fields);
  const { brokers } = await runClient('kcat', { bootstrap, action });
  expect(brokers).toHaveLength(3);
  await app.button('Stop').click();
  await app.button('New capture').click();
  await app.button('Don’t save').click();

  await app.startProxy(lab.address('plaintext'), fields);
  await expect(app.button('3 brokers')).toBeVisible();
  expect(await runClient('kcat', { bootstrap: brokers[2], action })).toMatchObject({ ok: true, brokers });
});

test('an address that begins with SASL_SSL:// switches TLS to the broker on', async ({ launch, lab }) => {
  const app = await launch();
  const bootstrap = await app.startProxy(`SASL_SSL://${lab.address('saslSsl')}`);
  await runClient('kcat', { bootstrap, action: { kind: 'metadata' }, timeoutMs: 1000 });
  await app.showView('Frames');
  await app.goToTop();
  await expect(app.rows('TLS', 'with the broker').first()).toBeVisible();
});
