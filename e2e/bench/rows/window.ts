// The desktop window over a long list that keeps growing.
import { setTimeout as sleep } from 'node:timers/promises';
import { expect } from '@playwright/test';
import { App } from '../../window/app.ts';
import { Client } from '../client.ts';
import { requestOf } from '../frames.ts';
import { type Bench, FOLDER, figure, type Line, median, repeat, spread } from '../measure.ts';
import { startPeer } from '../relays.ts';
import { scrolling } from '../scrolling.ts';

const FRAME = requestOf(200);
const FRAMES_PER_SECOND = 20_000;
const MAX_FILTER_SECONDS = 0.3;
const PATIENCE = { timeout: 60_000 };

/** Sends at the steady rate until the returned function is called. */
function keepSending(client: Client): () => Promise<void> {
  const [start, before] = [performance.now(), client.sent];
  let sending = true;
  const sent = (async () => {
    while (sending) {
      await sleep(10);
      const due = Math.ceil(((performance.now() - start) / 1000) * (FRAMES_PER_SECOND / 2));
      await client.pipeline(FRAME, before + due - client.sent);
    }
  })();
  return () => {
    sending = false;
    return sent;
  };
}

async function clearFilter({ page }: App): Promise<void> {
  await page.getByRole('combobox', { name: 'Filter' }).fill('');
  await page.keyboard.press('Enter');
  await expect(page.locator('.filter-count')).toBeHidden();
}

/** From the Enter key until the page shows a complete count of matches. */
async function secondsToFilter(app: App, filter: string): Promise<number> {
  const { page } = app;
  await clearFilter(app);
  await page.getByRole('combobox', { name: 'Filter' }).fill(filter);
  const start = performance.now();
  await page.keyboard.press('Enter');
  await page.waitForFunction(() =>
    /matches$/.test(document.querySelector('.filter-count')?.textContent ?? ''),
  );
  return (performance.now() - start) / 1000;
}

async function expectAllRecorded(app: App, client: Client): Promise<void> {
  await expect(app.statusBar).toContainText(`${(2 * client.sent).toLocaleString('en-US')} frames`, PATIENCE);
}

export async function* busyWindow(bench: Bench): AsyncGenerator<Line> {
  const peer = await startPeer();
  const app = await App.launch({ folder: FOLDER });
  try {
    const address = await app.startProxy(`127.0.0.1:${peer.port}`);
    const client = await Client.open(Number(address.split(':').at(-1)));
    await client.pipeline(FRAME, bench.scaled(500_000));
    await expectAllRecorded(app, client);
    const load = `${figure(2 * client.sent)} frames and ${figure(FRAMES_PER_SECOND)} more a second`;

    const stopSending = keepSending(client);
    const scrolled = await scrolling(bench, app.frames, load);
    // The engine keeps recent searches, so each filter is a new one.
    let size = 0;
    const filters = await repeat(bench, () =>
      secondsToFilter(app, `api == Produce && direction == response && size > ${size++}`),
    );
    await stopSending();
    await expectAllRecorded(app, client);
    await clearFilter(app);
    await app.goToTop();
    await app.frames.evaluate((list) => list.scrollTo(0, list.scrollHeight));
    await expect(app.rows('Produce').last()).toHaveAttribute(
      'aria-rowindex',
      `${2 * client.sent + 1}`,
      PATIENCE,
    );
    client.close();

    yield { ...scrolled, kaftap: `${scrolled.kaftap}; last row reached` };
    yield {
      work: 'The same window: a filter on indexed fields',
      kaftap: spread(filters, 's'),
      target: `at most ${MAX_FILTER_SECONDS} s`,
      met: median(filters) <= MAX_FILTER_SECONDS,
    };
  } finally {
    await app.quit();
    await peer.stop();
  }
}
