import { fileURLToPath } from 'node:url';
import { expect, test } from './fixtures.ts';

const CAPTURE = fileURLToPath(new URL('../../fixtures/cases/java-quota-throttled.kaftap', import.meta.url));

test('Overview shows the throttle time by API and by topic', async ({ launch }) => {
  const app = await launch([CAPTURE]);
  const { page } = app;
  await page.getByRole('tab', { name: 'Overview' }).click();
  await expect(page.getByRole('row', { name: /^Produce throttled/ })).toContainText('6 s');
  await page.getByText('By topic').click();
  const topics = page.getByRole('table', { name: 'Traffic by Topic' });
  await expect(topics.getByRole('row', { name: /throttled/ })).toContainText('6 s');
  expect(await app.axeViolations()).toEqual([]);
});
