import { join } from 'node:path';
import { runClient } from '../lab/clients/clients.ts';
import { expect, test } from './fixtures.ts';
import { layoutFaults } from './layout.ts';
import { failToLogIn, logIn, SCRAM } from './traffic.ts';

test('faults hit a real client at once, outlast a change of options and end with their capture', async ({
  launch,
  lab,
  folder,
}) => {
  const app = await launch();
  const { page } = app;
  const panel = page.getByRole('region', { name: 'Faults' });
  const rule = (hasText: string) => panel.getByRole('listitem').filter({ hasText });
  const bootstrap = await app.startProxy(lab.address('sasl'));
  const action = { kind: 'produce', topic: await lab.createTopic(), count: 1 } as const;
  const produce = () =>
    runClient('confluent-kafka', { bootstrap, clientId: 'billing', login: SCRAM, action });

  await app.button('Faults').click();
  await app.button('Refuse logins').click();
  await expect(app.button('1 fault on')).toBeVisible();
  await failToLogIn('kafka-python', bootstrap, 'audit', SCRAM);
  await expect(rule('refuse-login')).toContainText(/[1-9]\d* hit/);
  await expect(app.findings).toContainText('Injected fault');
  await app.findings.getByRole('button', { name: /Injected fault/ }).click();
  await expect(app.stage('Credentials')).toContainText('Injected fault');
  await app.steps.getByText('Login refused (injected)').click();
  await expect(app.stepDetail).toContainText("Kaftap gave this answer in the broker's place");
  await app.scope('All traffic').click();
  await app.showView('Frames');
  await rule('refuse-login').getByRole('switch').click();
  await expect(app.button('Faults')).toBeVisible();
  expect(await produce()).toMatchObject({ produced: 1 });

  await page.keyboard.press('Escape');
  await page.getByRole('combobox', { name: 'Filter' }).fill('api == Produce');
  await page.keyboard.press('Enter');
  await app.rows('Produce').first().click();
  await page.keyboard.press('Shift+F4');
  await expect(app.button('Answer with NOT_ENOUGH_REPLICAS')).toBeFocused();
  await page.keyboard.press('Tab');
  await page.keyboard.press('Enter');
  await expect(rule('MESSAGE_TOO_LARGE')).toContainText(`client == billing && topic == ${action.topic}`);
  await page.keyboard.press('Escape');
  await expect(app.frames).toBeFocused();

  await page.getByRole('combobox', { name: 'Filter' }).fill('size > 0');
  await page.keyboard.press('Enter');
  await app.goToTop();
  await app.frames.press('PageDown');
  const selected = app.frames.getByRole('row', { selected: true });
  await expect(selected).not.toHaveAttribute('aria-rowindex', '2');
  await selected.click({ button: 'right' });
  await page.getByRole('menuitem', { name: 'Make this fail…' }).click();
  await expect(panel).toBeVisible();
  await expect(selected).toBeInViewport({ ratio: 0.9 });
  await page.keyboard.press('Escape');

  await app.button('Options…').click();
  await page.getByRole('radio', { name: /Legacy SASL/i }).check();
  await app.button('Apply').click();
  await expect(app.topBar).toContainText('legacy SASL');
  await page.reload();
  await app.button('1 fault on').click();
  expect((await produce()).error).toMatch(/too large/i);
  await expect(rule('MESSAGE_TOO_LARGE')).toContainText('1 hit, used up');

  const field = panel.getByRole('textbox');
  await field.fill('delay 10ms when size > 5');
  await field.press('Enter');
  await expect(panel.getByRole('alert')).toContainText(/but not .size/);
  expect([...(await app.axeViolations()), ...(await layoutFaults(page))]).toEqual([]);
  await field.fill('refuse-login when user == alice');
  await field.press('Enter');
  await expect(app.button('1 fault on')).toBeVisible();

  await app.button('Stop').click();
  await expect(panel).toContainText('The proxy is stopped');
  const file = join(folder, 'faults.kaftap');
  await app.chooseFile(file);
  await app.button('Save').click();
  await expect(page.getByText('Capture saved')).toBeVisible();
  await app.button('New capture').click();
  const next = await app.startProxy(lab.address('sasl'));
  expect(await logIn('kafkajs', next, 'billing', SCRAM)).toBe(true);
  await app.button('Faults').click();
  await expect(panel).toContainText('None yet');

  await app.quit();
  const opened = await launch([file]);
  await opened.button('Faults').click();
  await expect(opened.page.getByRole('region', { name: 'Faults' })).toContainText('can only read it');
});
