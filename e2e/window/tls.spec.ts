// Electron's TLS library is BoringSSL, which refuses some keys and certificates that Node takes.
import { connect } from 'node:net';
import { join } from 'node:path';
import { runClient } from '../lab/clients/clients.ts';
import { expect, test } from './fixtures.ts';

test('a login passes over mTLS to the broker and the local CA to the client', async ({
  launch,
  lab,
  folder,
}) => {
  const { KAFTAP_HOME } = process.env;
  process.env.KAFTAP_HOME = folder;
  const app = await launch().finally(() => Object.assign(process.env, { KAFTAP_HOME }));
  const { page } = app;
  const { ca, client, password } = lab.certificates;
  await app.chooseProxy();
  await page.getByLabel('TLS to the broker').check();
  await page.getByLabel('TLS to clients').check();
  await app.chooseFiles('Trusted CA', ca.pkcs12);
  await app.chooseFiles('Client certificate', client.certificate);
  await app.chooseFiles('Client key', client.encryptedKey);
  await app.submitStart(lab.address('saslMtls'));
  await expect(page.getByRole('alert')).toHaveText('ca.p12 needs a password');
  await expect(page.getByLabel('File password')).toBeFocused();
  expect(await app.axeViolations()).toEqual([]);

  await page.getByLabel('File password').fill(password);
  const bootstrap = await app.startProxy(lab.address('saslMtls'));
  const settings = page.getByRole('region', { name: 'Waiting for a client' });
  await settings.getByRole('tab', { name: 'kafka-python' }).click();
  const pem = join(folder, 'local-ca', 'ca.pem');
  await expect(settings).toContainText(`ssl_cafile="${pem}"`);
  expect(await app.axeViolations()).toEqual([]);

  const result = await runClient('kafka-python-2.0.2', {
    bootstrap,
    login: { mechanism: 'SCRAM-SHA-512', ...lab.users.alice },
    settings: { security_protocol: 'SASL_SSL', ssl_cafile: pem },
    action: { kind: 'produce', topic: await lab.createTopic(), count: 2 },
  });
  expect([result.error, result.produced]).toEqual([undefined, 2]);
  await app.showView('Frames');
  await app.goToTop();
  await app.rows('TLS established', 'with the broker').first().click();
  await expect(app.details).toContainText(
    /CN=localhost; issued by CN=Kaftap lab CA; valid [\d-]+ to [\d-]+; for localhost, 127\.0\.0\.1, ::1/,
  );
  await expect(app.details).toContainText('TLSv1.3');
  await app.showView('Handshake');
  await expect(app.stepDetail).toContainText(/TLSv1\.3.*Cipher\s*TLS_.*issued by CN=Kaftap lab CA/);
  await app.steps.getByRole('option', { name: /TLS established with the client/ }).click();
  await expect(app.stepDetail).toContainText(/between the client and Kaftap.*Cipher\s*TLS_/);
});

test('skipping verification stays in sight', async ({ app, lab }) => {
  await app.chooseProxy();
  await app.page.getByLabel('TLS to the broker').check();
  await app.page.getByLabel('Skip verification').check();
  const bootstrap = await app.startProxy(lab.address('sslExpired'));
  expect((await runClient('kafkajs', { bootstrap, action: { kind: 'metadata' } })).ok).toBe(true);
  await app.button('Dismiss').click();
  await expect(app.page.getByRole('banner')).toContainText('TLS, not verified');
  await app.button('plaintext').click();
  await expect(app.page.getByRole('region', { name: 'Client settings' })).toContainText('SASL_PLAINTEXT');
});

test('an untrusted broker counts among the errors, and its finding names the option that mends it', async ({
  app,
  lab,
}) => {
  const { page } = app;
  await app.chooseProxy();
  await page.getByLabel('TLS to the broker').check();
  const bootstrap = await app.startProxy(lab.address('ssl'));
  const client = connect(Number(bootstrap.split(':').at(-1)), '127.0.0.1').on('error', () => {});
  await expect(page.getByRole('region', { name: 'Latest failure' })).toContainText("Kaftap's “Trusted CA”");
  client.destroy();
  await app.showView('Overview');
  await expect(page.getByRole('slider')).toContainText('1 error in all');
});
