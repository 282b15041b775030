import { expect, test } from './fixtures.ts';
import { failToLogIn, WRONG_PASSWORD } from './traffic.ts';

test('a failed login is found, followed and copied by keyboard alone', async ({ app, lab }) => {
  const { keyboard } = app.page;
  const address = await app.startProxy(lab.address('sasl'));
  await failToLogIn('confluent-kafka', address, 'billing', {
    mechanism: 'PLAIN',
    username: 'alice',
    password: WRONG_PASSWORD,
  });
  await expect(app.rows('SASL_AUTHENTICATION_FAILED').first()).toBeVisible();

  await keyboard.press('F8');
  await expect(app.details).toContainText('SASL_AUTHENTICATION_FAILED');
  await keyboard.press('Control+Shift+C');
  await expect(app.page.getByText('Copied as JSON')).toBeVisible();
  expect(JSON.parse(await app.clipboard())).toMatchObject({
    api: 'SaslAuthenticate',
    body: { ErrorCode: 58 },
  });

  await keyboard.press('Control+J');
  await expect(app.details.getByRole('heading', { level: 2 })).toHaveText(/SaslAuthenticate v\d request/);
  await keyboard.press('Control+Shift+X');
  await expect(app.page.getByText(/Copied \d+ bytes as hex/)).toBeVisible();
  const bytes = Buffer.from(await app.clipboard(), 'hex');
  expect([bytes.readInt32BE(0), bytes.readInt16BE(4)]).toEqual([bytes.length - 4, 36]);
  expect([bytes.includes('alice'), bytes.includes(WRONG_PASSWORD)]).toEqual([true, false]);

  await keyboard.press('Control+K');
  await keyboard.type('copy frame text');
  await keyboard.press('Enter');
  await expect(app.page.getByText('Copied as text')).toBeVisible();
  expect(await app.clipboard()).toMatch(/^SaslAuthenticate v\d request, .*\n {4}ClientId: "?billing/s);

  await app.frames.focus();
  for (const pane of [
    app.details.getByRole('tree'),
    app.details.getByRole('grid'),
    app.scope('All traffic'),
  ]) {
    await keyboard.press('F6');
    await expect(pane).toBeFocused();
  }
  await keyboard.press('Control+2');
  await expect(app.stage('Credentials')).toContainText('failed');
  await keyboard.press('Control+/');
  await expect(app.page.getByRole('dialog', { name: 'Keyboard shortcuts' })).toContainText('Next ErrorF8');
  await keyboard.press('Escape');
  await expect(app.scope('All traffic')).toBeFocused();
});

test('panes and columns keep their sizes in the next launch', async ({ launch, lab }) => {
  const sizes = (app) =>
    Promise.all(
      [app.page.getByRole('navigation'), app.frames.getByRole('columnheader', { name: /Message/ })].map(
        async (part) => Math.round((await part.boundingBox()).width),
      ),
    );
  const first = await launch();
  await first.startProxy(lab.address('plaintext'));
  const [sidebar, column] = await sizes(first);
  for (const name of ['Resize the message column', 'Resize the sidebar']) {
    const { x, y, width } = await first.page.getByRole('separator', { name }).boundingBox();
    await first.page.mouse.move(x + width / 2, y + 10);
    await first.page.mouse.down();
    await first.page.mouse.move(x + width / 2 + 50, y + 10, { steps: 2 });
    await first.page.mouse.up();
  }
  await expect.poll(() => sizes(first)).toEqual([sidebar + 50, column + 50]);
  await first.quit();

  const second = await launch();
  await second.startProxy(lab.address('plaintext'));
  await expect.poll(() => sizes(second)).toEqual([sidebar + 50, column + 50]);
  // The line is one pixel wide, and its group takes the clicks around it.
  for (const name of ['Resize the message column', 'Resize the sidebar'])
    await second.page.getByRole('separator', { name }).dblclick({ force: true });
  await expect.poll(() => sizes(second)).toEqual([sidebar, column]);
});
