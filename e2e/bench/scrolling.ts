import { setTimeout as sleep } from 'node:timers/promises';
import type { Locator } from '@playwright/test';
import { type Bench, figure, type Line, repeat, spread } from './measure.ts';

const SCROLL_MS = 3000;

/** Turns the wheel, and now and then jumps as a dragged thumb does. Chromium reports each task over 50 ms. */
async function longTasksWhileScrolling(grid: Locator): Promise<number[]> {
  const page = grid.page();
  await grid.hover();
  const tasks = await page.evaluateHandle(() => {
    const durations: number[] = [];
    new PerformanceObserver((list) =>
      durations.push(...list.getEntries().map(({ duration }) => duration)),
    ).observe({ type: 'longtask' });
    return durations;
  });
  const list = await grid.elementHandle();
  for (let turn = 0, end = performance.now() + SCROLL_MS; performance.now() < end; turn++) {
    const share = (turn * 0.037) % 1;
    if (turn % 10 === 9) await list?.evaluate((it, share) => it.scrollTo(0, it.scrollHeight * share), share);
    else await page.mouse.wheel(0, -400);
    await sleep(16);
  }
  return tasks.jsonValue();
}

export async function scrolling(bench: Bench, grid: Locator, load: string): Promise<Line> {
  const tasks = await repeat(bench, () => longTasksWhileScrolling(grid));
  const longest = tasks.flat().length > 0 ? `, the longest ${figure(Math.max(...tasks.flat()))} ms` : '';
  const counts = tasks.map(({ length }) => length);
  return {
    work: `Window with ${load}: scrolling for ${SCROLL_MS / 1000} s`,
    kaftap: `${spread(counts, 'tasks over 50 ms')}${longest}`,
    target: 'none',
    met: longest === '',
  };
}
