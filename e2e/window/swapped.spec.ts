import { USERS } from '../lab/users.ts';
import { expect, test } from './fixtures.ts';
import { failToLogIn, logIn } from './traffic.ts';

test('the window lets go of a password in the user field once a good login gives it away', async ({
  app,
  lab,
}) => {
  const { username, password } = USERS.alice;
  const address = await app.startProxy(lab.address('sasl'));
  await failToLogIn('kcat', address, 'swapped', {
    mechanism: 'PLAIN',
    username: password,
    password: username,
  });
  await app.rows('SaslAuthenticate', password).last().click();
  await expect(app.details).toContainText(password);

  expect(await logIn('kcat', address, 'mended', { mechanism: 'PLAIN', username, password })).toBe(true);
  await expect(app.details).toContainText('(masked)');
  await expect(app.page.locator('body')).toContainText('User and password swapped');
  await expect(app.page.locator('body')).not.toContainText(password);
});
