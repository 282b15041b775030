// The banner above the frames follows the latest failure, and Clear starts a new attempt.
import { expect } from './fixtures.ts';
import { failToLogIn, logIn, SCRAM, WRONG_PASSWORD } from './traffic.ts';
import { test } from './web-fixtures.ts';

test('the banner follows one client from failure to failure, past a Clear, to success', async ({
  tab,
  serve,
  lab,
}) => {
  const { page } = tab;
  await page.goto((await serve('web', '--listen', '0')).url);
  const address = await tab.startProxy(lab.address('sasl'));
  const banner = page.getByRole('region', { name: 'Latest failure' });
  const fail = (change: object) => failToLogIn('kafkajs', address, 'billing', { ...SCRAM, ...change });
  const wrongPassword = { password: WRONG_PASSWORD };
  const entry = tab.findings.getByRole('button', { name: /Wrong SCRAM password/ });

  await fail(wrongPassword);
  await fail({ username: 'nobody' });
  await expect(banner).toContainText('nobody');
  await fail(wrongPassword);
  await expect(banner).toContainText('alice');
  await expect(entry).toContainText('2 connections');
  await banner.getByRole('button', { name: 'Dismiss' }).click();
  await expect(banner).toBeHidden();
  await page.reload();
  await fail(wrongPassword);
  await expect(entry).toContainText('3 connections');
  await expect(banner).toBeHidden();
  await tab.button('Stop').click();
  await tab.button('Resume recording').click();
  await expect(tab.rows('Recording resumed')).toBeVisible();
  await fail(wrongPassword);
  await banner.getByRole('button', { name: 'Show why' }).click();
  await expect(entry).toContainText('4 connections');
  await tab.button('Copy report').click();
  await expect
    .poll(() => page.evaluate(() => navigator.clipboard.readText()))
    .toContain('client billing, 4 connections');

  await tab.scope('All traffic').click();
  await tab.showView('Frames');
  await expect(tab.statusBar).toContainText(', 0 open');
  await tab.button('Clear').click();
  await expect(tab.statusBar).toContainText(/^Since you cleared: 0 frames\s*0 connections/);
  await page.reload();
  await tab.showView('Versions');
  await tab.button('Show SaslHandshake v1').click();
  await expect(page.getByText('“Clear” hides')).toBeVisible();
  await tab.button('Show without the filter').click();
  await fail(wrongPassword);
  await expect(tab.findings.getByRole('button')).toHaveText([/billing · 1 connection$/]);
  await expect(tab.statusBar).toContainText(/frames\s*1 connection,/);
  await banner.getByRole('button', { name: 'Show why' }).click();
  await expect(tab.scope(/^\W*\w*\W*#6 /)).toHaveAttribute('aria-current', 'true');

  await tab.scope('All traffic').click();
  await tab.showView('Frames');
  expect(await logIn('kafkajs', address, 'shipping', SCRAM)).toBe(true);
  await expect(tab.scope(/^shipping/)).toBeVisible();
  await expect(banner).toContainText('Fix:');
  expect(await logIn('kafkajs', address, 'billing', SCRAM)).toBe(true);
  await expect(banner).toContainText('It failed on connection 6, and got through');
  expect(await tab.axeViolations()).toEqual([]);
  await fail(wrongPassword);
  await expect(banner).toContainText('Fix:');
  await expect(entry).not.toContainText('Resolved');

  await tab.button('Clear').click();
  await tab.button('Pause').click();
  await fail(wrongPassword);
  await tab.showView('Overview');
  await page
    .getByRole('button', { name: /SaslHandshake/ })
    .first()
    .click();
  await tab.button('Resume the list').click();
  await expect(tab.rows('SaslHandshake')).toHaveCount(2);
  expect(tab.pageErrors).toEqual([]);
});

test('the demo leads to what each of its clients shows', async ({ app }) => {
  await app.button('Try a demo').click();
  await expect(app.button('New capture')).toBeVisible();
  const sights = {
    'billing in Handshake': 'scram-wrong-password',
    'analytics in Handshake': 'oauth-token-expired',
    'legacy-monitor in Handshake': 'Legacy raw SASL',
    'shipping in Versions': 'Fetch',
    'picker-1 in Groups': 'rebalances',
    'picker-java in Groups': 'assignor-mismatch',
  };
  for (const [link, text] of Object.entries(sights)) {
    await app.button(link).click();
    await expect(app.page.getByRole('main')).toContainText(text);
  }
  await app.button('checkout in Frames').click();
  await expect(app.rows('Produce').first()).toBeVisible();
  expect(await app.axeViolations()).toEqual([]);
});
