// Fail, change one thing, try again: all in one capture.
import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { runClient, startClient } from '../lab/clients/clients.ts';
import { diagnoseCapture } from '../lab/kaftap-cli.ts';
import type { Lab } from '../lab/lab.ts';
import { answerNatively } from './check-form.ts';
import { dropFile } from './drop-file.ts';
import { expect } from './fixtures.ts';
import { logIn, SCRAM, WRONG_PASSWORD } from './traffic.ts';
import { test } from './web-fixtures.ts';
import type { WindowPage } from './window-page.ts';

const METADATA = { kind: 'metadata' } as const;

async function walkToSuccess(window: WindowPage, lab: Lab): Promise<void> {
  const { ca, client, password } = lab.certificates;
  const failure = window.page.getByRole('region', { name: 'Latest failure' });
  const bootstrap = await window.startProxy(lab.address('saslMtls'));
  const job = { bootstrap, clientId: 'billing', settings: { 'reconnect.backoff.max.ms': 500 } };
  const retrying = await startClient('confluent-kafka', {
    ...job,
    login: { ...SCRAM, password: WRONG_PASSWORD },
    action: METADATA,
    timeoutMs: 120_000,
  });
  try {
    await expect(failure).toContainText('expects TLS');
    await expect(failure).not.toContainText('--');
    await failure.getByRole('button', { name: 'Turn on TLS to the broker' }).click();

    await expect(failure).toContainText('does not trust the certificate');
    await window.chooseFiles('Choose a CA…', ca.pem);

    await expect(failure).toContainText('demands a client certificate');
    // The window no longer has the CA's file after this, and the proxy must keep it.
    await window.page.reload();
    await window.chooseFiles('Choose a client certificate and key…', client.encryptedKey, client.certificate);
    await expect(window.page.getByRole('alert')).toContainText('needs a password');
    await expect(window.page.getByLabel('File password')).toBeFocused();
    expect(await window.axeViolations()).toEqual([]);
    await window.page.getByLabel('File password').fill(password);
    await window.button('Apply').click();

    await expect(failure).toContainText(/password/);
  } finally {
    await retrying.stop();
  }
  const action = { kind: 'produce', topic: await lab.createTopic(), count: 2 } as const;
  expect(await runClient('confluent-kafka', { ...job, login: SCRAM, action })).toMatchObject({ produced: 2 });
  await expect(failure).toContainText(/Resolved.*password.*got through on connection \d+\. Compare/);
  await expect(window.findings.getByRole('button')).toHaveText(Array(4).fill(/Resolved/));
  await window.button('Compare before and after').click();
  await expect(window.page.getByRole('main')).toContainText(/Failing: .*Working: /s);
  await window.showView('Frames');

  await window.button('Stop').click();
  await window.button('Resume recording').click();
  await expect(window.rows('Recording resumed', 'with the same options')).toBeVisible();
  expect(await logIn('kafkajs', bootstrap, 'billing', SCRAM)).toBe(true);
  await window.page.getByRole('combobox', { name: 'Filter' }).fill('connection == 0');
  await window.page.keyboard.press('Enter');
  await expect(window.rows('Options changed')).toContainText([
    'TLS to the broker: off → on',
    'Trusted CA: chosen',
    'Client certificate: chosen; Client key: chosen',
  ]);
}

test('the findings’ own buttons lead from plaintext to success, and the options outlast the app', async ({
  launch,
  lab,
  folder,
}) => {
  const app = await launch();
  await walkToSuccess(app, lab);
  const file = join(folder, 'loop.kaftap');
  await app.chooseFile(file);
  await app.button('Save').click();
  await expect(app.page.getByText('Capture saved')).toBeVisible();
  const findings = await diagnoseCapture(file);
  expect(findings.map(({ rule }) => rule).sort()).toEqual([
    'plaintext-to-tls',
    'scram-wrong-password',
    'tls-client-certificate',
    'tls-untrusted-chain',
  ]);
  await app.button('Options…').click();
  await app.page.getByLabel('Set-up name').fill('staging');
  await app.button('Save set-up').click();
  await expect(app.button('staging')).toBeVisible();
  await app.quit();
  const stored = await readFile(join(folder, 'profile', 'set-ups.json'), 'utf8');
  for (const secret of ['PRIVATE KEY', lab.certificates.password]) expect(stored).not.toContain(secret);

  const again = await launch();
  await again.chooseProxy();
  const target = again.page.getByLabel('Broker address');
  await expect(target).toHaveValue(lab.address('saslMtls'));
  await target.fill('elsewhere:9092');
  await again.button('staging').click();
  await again.button('Start proxy').click();
  await expect(again.page.getByRole('alert')).toContainText('choose it again');
  await dropFile(again.page, lab.certificates.client.certificate, again.button('Client certificate'));
  await dropFile(again.page, lab.certificates.client.key, again.button('Client key'));
  const bootstrap = await again.startProxy(lab.address('saslMtls'));
  expect(await logIn('kafkajs', bootstrap, 'billing', SCRAM)).toBe(true);
});

test('in a browser, the findings’ own buttons lead from plaintext to success', async ({
  tab,
  serve,
  lab,
}) => {
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  await walkToSuccess(tab, lab);
  expect(tab.pageErrors).toEqual([]);
});

test('a dead target is said at once, and a route and the name check are buttons', async ({ app, lab }) => {
  const { page } = app;
  const target = page.getByRole('dialog').getByLabel('Broker address');
  const routes = page.getByRole('textbox', { name: 'Routes' });
  const [dead = ''] = lab.routes('unreachable')[0]?.split('=') ?? [];
  const bootstrap = await app.startProxy(dead);
  await expect(app.topBar).toContainText('Broker unreachable');
  await app.button('Change the address…').click();
  await target.fill(lab.address('unreachable'));
  await target.press('Enter');
  await expect(app.topBar).toContainText('Recording');

  const action = { kind: 'produce', topic: await lab.createTopic(), count: 1 } as const;
  const settings = { 'reconnect.backoff.max.ms': 500 };
  const producer = await startClient('confluent-kafka', { bootstrap, action, settings, timeoutMs: 60_000 });
  await app.button('Add this route…').click();
  await expect(page.getByRole('dialog')).toContainText('Each broker needs its own address');
  await expect(routes).toBeFocused();
  await expect(routes).toHaveValue(new RegExp(`^\\S+:\\d+=${lab.address('unreachable')}$`));
  const flags = lab.routes('unreachable').map((route) => `--route ${route}`);
  await routes.fill(flags.join(' '));
  await app.button('Apply').click();
  expect(await producer.result).toMatchObject({ produced: 1 });
  await expect(page.getByRole('region', { name: 'Latest failure' })).toContainText(
    /got through|before the options changed/,
  );

  await app.button('Options…').click();
  await target.fill(lab.address('sslWrongName'));
  await page.getByLabel('TLS to the broker').check();
  await app.chooseFiles('Trusted CA', lab.certificates.ca.pem);
  await app.button('Apply').click();
  await expect(page.getByRole('dialog')).toBeHidden();
  const reader = await startClient('confluent-kafka', {
    bootstrap,
    action: METADATA,
    settings,
    timeoutMs: 60_000,
  });
  await app.button('Skip the name check').click();
  expect((await reader.result).ok).toBe(true);
  await expect(app.topBar).toContainText('TLS, name not checked');
});

test('a run through a proxy takes TLS options, and a finding’s button mends it', async ({
  app,
  lab,
  folder,
}) => {
  const broker = lab.address('ssl');
  await answerNatively(app, 'Run');
  await app.button('Run a command').click();
  await app.page.getByLabel('Broker address, for other runtimes').fill(broker);
  await app.page.getByLabel('TLS to the broker').check();
  await app.submitCommand(`kcat -L -m 60 -b ${broker}`, folder, broker);
  await app.chooseFiles('Choose a CA…', lab.certificates.ca.pem);
  await expect(app.output).toContainText('3 brokers');
});
