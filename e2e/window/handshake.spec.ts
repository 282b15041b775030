import { startClient } from '../lab/clients/clients.ts';
import { expect, test } from './fixtures.ts';
import { failToLogIn, logIn, SCRAM, WRONG_PASSWORD } from './traffic.ts';

test('a refused raw SCRAM login is answered unasked, drawn step by step, and leads to its bytes', async ({
  app,
  lab,
}) => {
  const address = await app.startProxy(lab.address('sasl'));
  await expect(app.page.getByRole('region', { name: 'Waiting for a client' })).toContainText(
    'only inside poll()',
  );
  await failToLogIn('kafka-python-2.0.2', address, 'billing-worker', { ...SCRAM, password: WRONG_PASSWORD });

  await expect(app.page.getByRole('region', { name: 'Latest failure' })).toContainText(
    /Fix:.*sasl_plain_password/,
  );
  await expect(app.scope(/^Failed #\d+ bootstrap/).first()).toBeVisible();
  await app.button('Show why').click();

  await expect(app.page.getByRole('article').first()).toContainText('scram-wrong-password');
  await expect(app.stage('Mechanism')).toContainText('passed');
  await expect(app.stage('Credentials')).toContainText('failed');
  await expect(app.stage('Authorization')).toContainText('not reached');
  const raw = app.steps.getByRole('group', { name: /Legacy raw SASL/ }).getByRole('option');
  await expect(raw).toContainText(['Client first', 'Server first', 'Client final', 'Broker closed']);
  await expect(raw.last()).toHaveAttribute('aria-selected', 'true');
  await expect(raw.last()).toContainText('expected');

  await app.steps.press('ArrowUp');
  await expect(app.stepDetail).toContainText(/Proof\s*masked/);
  await app.steps.press('Enter');
  await expect(app.rows('client-final')).toHaveAttribute('aria-selected', 'true');
  await app.details.getByRole('grid', { name: 'Bytes' }).press('End');
  await expect(app.details.getByRole('gridcell', { name: 'masked' }).first()).toBeVisible();
  await expect(app.page.locator('body')).not.toContainText(WRONG_PASSWORD);

  await test.step('a cleared finding is gone until the login fails again', async () => {
    await expect(app.statusBar).toContainText(', 0 open');
    await app.button('Clear').click();
    await expect(app.findings).toContainText('None since you cleared');
    await failToLogIn('kafka-python-2.0.2', address, 'billing-worker', {
      ...SCRAM,
      password: WRONG_PASSWORD,
    });
    await expect(app.findings.getByRole('button')).toContainText(['billing-worker']);
  });
});

test('secrets are compared between connections, and a re-authentication is drawn as it happens', async ({
  app,
  lab,
}) => {
  const address = await app.startProxy(lab.address('reauth'));
  const plain = { mechanism: 'PLAIN', ...lab.users.alice } as const;
  expect(await logIn('confluent-kafka', address, 'first', plain)).toBe(true);
  const held = await startClient('confluent-kafka', {
    bootstrap: address,
    clientId: 'second',
    login: plain,
    action: { kind: 'hold', durationMs: 60_000 },
  });
  try {
    await expect(app.scope(/^second/)).toBeVisible();
    // Its newest connection may be a second one to the bootstrap address, which it soon drops.
    await app
      .scope(/broker \d.*open/)
      .first()
      .click();
    await app.showView('Handshake');
    await expect(app.steps.getByRole('group', { name: /Re-authentication/ }).first()).toBeVisible();
    await app.steps
      .getByRole('option', { name: /^From the client.*alice/ })
      .first()
      .click();
    await expect(app.stepDetail).toContainText(/same secret as accepted on connection 1\b/i);
  } finally {
    await held.stop();
  }
});
