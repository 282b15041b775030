import { expect, test } from './fixtures.ts';
import { heartbeatClient, startHeartbeatPeer } from './flood.ts';

test('a list too tall for one element reaches every row, and pauses and clears while traffic goes on', async ({
  app,
}) => {
  const client = heartbeatClient(await app.startProxy(await startHeartbeatPeer()));
  const expectLastRow = (count: number) =>
    expect(app.rows('Heartbeat').last()).toHaveAttribute('aria-rowindex', String(count + 1));
  for (let batch = 0; batch < 10; batch++) await client.send(10_000);
  await expectLastRow(200_000);

  await app.goToTop();
  await app.frames.evaluate((list) => list.scrollTo(0, list.scrollHeight));
  await expectLastRow(200_000);
  await app.rows().last().click();
  await app.frames.press('ArrowUp');
  await expect(app.details).toContainText('Frame 199999 ');

  await app.frames.press('End');
  await expect(app.details).toContainText('Frame 200000 ');
  await app.frames.press('ArrowUp');
  await expect(app.details).toContainText('Frame 199999 ');
  await app.frames.press('End');
  await app.frames.press('Control+P');
  await expect(app.button('Resume')).toBeVisible();
  await client.send(5);
  await expect(app.page.getByText('Paused, 10 new rows')).toBeVisible();
  await expectLastRow(200_000);
  await app.button('Resume').click();
  await expectLastRow(200_010);

  await app.button('Clear').click();
  await expect(app.page.getByText('No frames since you cleared')).toBeVisible();
  await client.send(2);
  await expect(app.rows('Heartbeat')).toHaveCount(4);
  await app.button('Show cleared').click();
  await expectLastRow(200_014);
  client.close();
});
