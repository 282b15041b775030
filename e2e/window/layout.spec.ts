import type { App } from './app.ts';
import { expect, test } from './fixtures.ts';
import { layoutFaults } from './layout.ts';
import { failToLogIn, logIn, SCRAM, WRONG_PASSWORD } from './traffic.ts';

const SIZES = [
  { name: '1024×700', width: 1024, height: 700, zoom: 1 },
  { name: '1200×740', width: 1200, height: 740, zoom: 1 },
  { name: '1440×900 at 200%', width: 1440, height: 900, zoom: 2 },
  { name: '1024×700 at 200%', width: 1024, height: 700, zoom: 2 },
] as const;

async function setSize(app: App, { width, height, zoom }: (typeof SIZES)[number]): Promise<void> {
  await app.electron.evaluate(
    ({ BrowserWindow }, { width, height, zoom }) => {
      const [window] = BrowserWindow.getAllWindows();
      window.setContentSize(width, height);
      window.webContents.setZoomFactor(zoom);
    },
    { width, height, zoom },
  );
  await app.page.waitForFunction((wanted) => innerWidth === wanted, width / zoom);
}

/** Checks what is on screen in each size, and with axe in each theme. */
async function check(app: App, screen: string): Promise<void> {
  await expect(app.page.getByText('Loading…')).toHaveCount(0);
  for (const size of SIZES.toReversed()) {
    await setSize(app, size);
    await expect.soft.poll(() => layoutFaults(app.page), { message: `${screen}, ${size.name}` }).toEqual([]);
  }
  for (const theme of ['light', 'dark'] as const) {
    await app.setTheme(theme);
    expect.soft(await app.axeViolations(), `${screen}, ${theme}`).toEqual([]);
  }
}

test('every view passes axe in both themes, and holds in a small window and at 200% zoom', async ({
  app,
  lab,
}) => {
  test.slow();
  await check(app, 'start');
  const address = await app.startProxy(lab.address('sasl'), { 'Version caps': 'Fetch=4..9' });
  await check(app, 'waiting');
  expect(await logIn('confluent-kafka', address, 'orders-service', SCRAM)).toBe(true);
  await failToLogIn('kafka-python-2.0.2', address, 'billing-worker', { ...SCRAM, password: WRONG_PASSWORD });
  await app.button('Show why').click();
  await app.button('Compare with a working login').click();
  await expect(app.page.getByRole('region', { name: 'Diff' })).toBeVisible();
  await app.showView('Frames');
  await app.scope('All traffic').click();
  await app.goToTop();
  await app.rows('ApiVersions', 'rewritten').first().click();
  await app.field('ErrorCode').click();

  for (const view of await app.page
    .getByRole('tablist', { name: 'Views' })
    .getByRole('tab')
    .allInnerTexts()) {
    await app.showView(view);
    await check(app, view);
    await app
      .scope(/^Failed|bootstrap/)
      .last()
      .click();
  }
  for (const command of ['show-palette', 'show-shortcuts', 'export', 'check-login']) {
    await app.menu(command);
    await expect(app.page.getByRole('dialog')).toBeVisible();
    await check(app, command);
    await app.page.keyboard.press('Escape');
  }
});
