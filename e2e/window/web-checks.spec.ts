import { readFile, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { checkForm, checkReport, submitCheck } from './check-form.ts';
import { expect } from './fixtures.ts';
import { test } from './web-fixtures.ts';

test('a profile saved after a reload outlives the command, and asks for its secret', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  const server = await serve('web', '--listen', '0');
  const { page } = tab;
  const endpoint = `${lab.description.oauth.tokenEndpoint}?tenant=acme&api_key=`;
  await page.goto(server.url);
  await tab.startProxy(lab.address('oidc'));
  await page.reload();
  await tab.showView('Check');
  await tab.button('Check a login…').click();
  const field = (label: string) => checkForm(tab).getByLabel(label, { exact: true });
  await field('Login').selectOption('OAUTHBEARER');
  await field('Token source').selectOption('OIDC client credentials');
  await field('Token endpoint').fill(`${endpoint}hunter2`);
  await field('Client id').fill(lab.oauthClients.service.id);
  await field('Profile name').fill('Staging');
  await tab.button('Save profile').click();
  await expect(checkForm(tab)).toContainText('Saved, without secrets');
  await field('Scope').fill('edited');
  await expect(checkForm(tab)).toContainText('Keeps these settings');
  await tab.button('Remove Staging').click();
  await expect(tab.button('Staging')).toBeHidden();
  await page.keyboard.press('Enter');
  await expect(tab.button('Staging')).toBeVisible();
  await server.stop();
  expect(await readFile(join(folder, 'home', 'web-profiles.json'), 'utf8')).not.toContain('hunter2');

  await page.goto((await serve('web', '--listen', '0')).url);
  await tab.button('Check a login…').click();
  await tab.button('Staging').click();
  await expect(field('Broker address')).toHaveValue(lab.address('oidc'));
  await expect(field('Token endpoint')).toHaveValue(`${endpoint}(masked)`);
  await expect(checkForm(tab).getByRole('alert')).toContainText('the value of api_key');
  await submitCheck(tab, {
    'Token endpoint': `${endpoint}hunter2`,
    'Client secret': lab.oauthClients.service.secret,
  });
  await expect(checkReport(tab)).toContainText('The login works on every broker');
});

test('a browser checks an uploaded configuration, which may use nothing of the server’s', async ({
  tab,
  serve,
  lab,
  folder,
}) => {
  const file = join(folder, 'recipe.yml');
  const settings = {
    'security.protocol': 'SASL_PLAINTEXT',
    'sasl.mechanism': 'PLAIN',
    'sasl.username': 'alice',
  };
  const consumer_config = { ...settings, 'sasl.password': ['$', '{TMPDIR}'].join('') };
  await writeFile(file, JSON.stringify({ connection: { bootstrap: lab.address('sasl'), consumer_config } }));
  await tab.page.goto((await serve('web', '--listen', '0')).url);
  const chooser = tab.page.waitForEvent('filechooser');
  await tab.chooseProxy();
  await tab.button('Import a configuration…').click();
  await (await chooser).setFiles(file);
  await expect(tab.page.getByRole('list', { name: 'Problems in the file' })).toContainText(
    'holds a variable',
  );

  await tab.button('Check its login…').click();
  await checkForm(tab).getByLabel('Login', { exact: true }).selectOption('OAUTHBEARER');
  await expect(checkForm(tab).getByLabel('Token source').getByRole('option')).toHaveText([
    'Pasted token',
    'OIDC client credentials',
  ]);
  await submitCheck(tab, { Login: 'PLAIN', Password: lab.users.alice.password });
  await expect(checkReport(tab)).toContainText('Accepted: PLAIN as alice');
});
