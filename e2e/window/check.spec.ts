import { existsSync } from 'node:fs';
import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { unsecuredToken } from '../lab/users.ts';
import { answerNatively, checkForm, checkReport, submitCheck } from './check-form.ts';
import { expect, test } from './fixtures.ts';
import { logIn } from './traffic.ts';

const properties = (lab, password, end = ';') => `bootstrap.servers=${lab.address('saslSsl')}
security.protocol=SASL_SSL
sasl.mechanism=SCRAM-SHA-512
sasl.jaas.config=org.apache.kafka.common.security.scram.ScramLoginModule required \\
  username="alice" password="${password}"${end}
ssl.truststore.location=${lab.certificates.ca.pkcs12}
ssl.truststore.password=${lab.certificates.password}
`;

test('an imported file is checked, the verdict read, and the mended login checked beside it', async ({
  app,
  lab,
  folder,
}) => {
  const file = join(folder, 'client.properties');
  await writeFile(file, properties(lab, 'not-the-secret', ''));
  await app.chooseFile(file);
  await app.chooseProxy();
  await app.button('Import a configuration…').click();
  await expect(app.page.getByLabel('Broker address')).toHaveValue(lab.address('saslSsl'));
  await expect(app.page.getByLabel('TLS to the broker')).toBeChecked();
  await expect(app.page.getByRole('list', { name: 'Problems in the file' })).toContainText(
    'Line 4: sasl.jaas.config does not end in a semicolon',
  );

  await app.button('Check its login…').click();
  await expect(checkForm(app).getByLabel('User')).toHaveValue('alice');
  expect(await app.axeViolations()).toEqual([]);
  await submitCheck(app);
  const report = checkReport(app);
  await expect(report.getByRole('heading').first()).toContainText(
    'The login fails with a known-good client too',
  );
  await expect(report.getByRole('article')).toContainText('scram-wrong-password');
  await expect(app.findings).toContainText('kaftap-check');
  expect(await app.axeViolations()).toEqual([]);
  expect(await app.page.content()).not.toMatch(/not-the-secret|lab-store-secret/);

  await app.button('Check again…').click();
  await submitCheck(app, { Password: lab.users.alice.password, 'Topic to read': 'no topic' });
  await expect(checkForm(app).getByRole('alert')).toContainText('is not a topic name');
  await submitCheck(app, { 'Topic to read': await lab.createTopic('check') });
  await expect(report.getByRole('heading').first()).toContainText('The login works');
  await expect(report.getByRole('listitem').filter({ hasText: 'Consume' })).toContainText('May read');
  await report.getByRole('listitem').filter({ hasText: 'Credentials' }).getByRole('button').click();
  await expect(app.stage('Credentials')).toHaveClass('stage-passed');
  await expect(app.findings).toContainText('kaftap-check');
});

test('a repeated check judges the file as it is now, and keeps a typed password', async ({
  app,
  lab,
  folder,
}) => {
  const file = join(folder, 'client.properties');
  const [stale, right] = [properties(lab, 'not-the-secret'), properties(lab, lab.users.alice.password)];
  const verdict = checkReport(app).getByRole('heading').first();
  const route = checkForm(app).getByLabel(/Go through the running proxy/);
  async function again(text, joins, fields = {}) {
    await writeFile(file, text);
    await app.button('Check again…').click();
    await expect(route).toBeChecked({ checked: joins });
    await submitCheck(app, fields);
    if (!joins) await app.button('Don’t save').click();
    await expect(checkForm(app)).toBeHidden();
  }
  await writeFile(file, stale.replace('SASL_SSL', 'SASL_PLAINTEXT'));
  await app.chooseFile(file);
  await app.menu('check-login');
  await checkForm(app).getByRole('button', { name: 'Import a configuration…' }).click();
  await expect(checkForm(app).getByLabel('User')).toHaveValue('alice');
  await submitCheck(app);
  await expect(checkReport(app).getByRole('list', { name: 'Stages' })).toContainText(
    'Turn on “TLS to the broker”',
  );

  await again(stale, false, { Password: lab.users.alice.password });
  await expect(verdict).toContainText('did not use the password in client.properties');
  await again(stale, true, { 'Topic to read': await lab.createTopic('again') });
  await expect(checkReport(app)).toContainText('May read');
  await expect(verdict).toContainText('did not use the password in client.properties');

  const untrusting = right.replace(/ssl\.truststore.*\n/g, '');
  await again(untrusting, false);
  await expect(verdict).toContainText('The check failed at TLS');

  // The file is corrected while the form is open.
  await app.button('Check again…').click();
  await expect(route).toBeChecked();
  await writeFile(file, right);
  await submitCheck(app);
  await expect(checkForm(app).getByRole('alert')).toContainText('The file has changed');
  await expect(checkForm(app).getByLabel('Password', { exact: true })).toHaveValue('');
  await submitCheck(app);
  await app.button('Don’t save').click();
  await expect(verdict).toContainText('If your application fails with the same settings');
});

test('a profile keeps no secret, and its file gives the proxy its trust store', async ({
  launch,
  lab,
  folder,
}) => {
  const file = join(folder, 'client.properties');
  await writeFile(file, properties(lab, lab.users.alice.password));
  const first = await launch();
  await first.chooseFile(file);
  await first.menu('check-login');
  await checkForm(first).getByRole('button', { name: 'Import a configuration…' }).click();
  await checkForm(first).getByLabel('Password', { exact: true }).fill('typed-lab-secret');
  await first.page.getByLabel('Profile name').fill('Staging');
  await first.button('Save profile').click();
  await expect(first.button('Staging')).toBeVisible();
  await first.quit();
  expect(await readFile(join(folder, 'profile', 'profiles.json'), 'utf8')).not.toContain('-secret');

  const app = await launch();
  const plain = { mechanism: 'PLAIN', ...lab.users.alice };
  await app.button('Check a login…').click();
  await app.button('Staging').click();
  await expect(checkForm(app).getByLabel('User')).toHaveValue('alice');
  await app.button('Cancel').click();
  expect(await logIn('kcat', await app.startProxy(lab.address('saslSsl')), 'billing', plain)).toBe(true);
  await app.menu('check-login');
  await submitCheck(app);
  await expect(checkReport(app)).toContainText('The login works on every broker');
  await expect(app.scope(/billing/)).toBeVisible();
});

test('a callback runs only once the user allows it natively, and a survey finds TLS', async ({
  app,
  lab,
  folder,
}) => {
  const [module, ran] = [join(folder, 'auth.cjs'), join(folder, 'ran')];
  await writeFile(
    module,
    `require('fs').writeFileSync(${JSON.stringify(ran)}, ''); exports.token = () => '${unsecuredToken()}';`,
  );
  await app.button('Check a login…').click();
  await submitCheck(app, { 'Broker address': lab.address('saslSsl') });
  await expect(checkReport(app)).toContainText('wants a SASL login');
  await expect(checkReport(app)).toContainText('CN=Kaftap lab CA');
  await expect(app.button('New capture')).toBeVisible();

  await app.button('Check again…').click();
  const asked = await answerNatively(app, 'Cancel');
  const fields = { Login: 'OAUTHBEARER', 'Token source': 'JavaScript callback', Callback: `${module}:token` };
  await submitCheck(app, { 'Broker address': lab.address('sasl'), ...fields, 'Stay connected': '600' });
  await app.button('Don’t save').click();
  await expect.poll(asked).toEqual([expect.stringContaining(`${module}:token`)]);
  expect(existsSync(ran)).toBe(false);

  await answerNatively(app, 'Allow');
  await submitCheck(app);
  await app.button('Don’t save').click();
  await expect(checkReport(app).getByRole('heading')).toHaveText('Staying connected…');
  await expect(checkReport(app)).toContainText('Accepted: OAUTHBEARER as alice');
  await app.button('Cancel').click();
  await expect(checkReport(app)).toContainText('The check was cancelled');
});
