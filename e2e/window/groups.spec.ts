import { fileURLToPath } from 'node:url';
import { expect, test } from './fixtures.ts';

const CAPTURE = fileURLToPath(
  new URL('../../fixtures/cases/rdkafka-max-poll-classic.kaftap', import.meta.url),
);

test('a group finding opens its timeline, which names each cause and leads to the frames', async ({
  launch,
}) => {
  const app = await launch([CAPTURE]);
  await app.findings.getByRole('button', { name: /Poll interval exceeded/ }).click();
  const view = app.page.getByRole('region', { name: 'Groups' });
  await expect(view.getByRole('article')).toContainText('max.poll.interval.ms');
  const rebalances = view.getByRole('table', { name: 'Rebalances' }).getByRole('row');
  await expect(rebalances.nth(2)).toContainText('spe-slow left');
  await expect(rebalances.nth(3)).toContainText('spe-slow joined again');
  await expect(view.getByRole('table', { name: 'Partitions' }).getByRole('row')).toHaveCount(5);
  expect(await app.axeViolations()).toEqual([]);

  const lane = view.getByRole('listitem', { name: 'spe-slow' });
  await lane
    .getByRole('button', { name: /Leaves/ })
    .first()
    .click();
  await expect(app.rows('LeaveGroup').first()).toHaveAttribute('aria-selected', 'true');
});
