import type { Locator, Page } from '@playwright/test';

/** Drops a file on the window as the system would. A page's own events carry no path. */
export async function dropFile(page: Page, path: string, onto?: Locator): Promise<void> {
  await onto?.scrollIntoViewIfNeeded();
  const box = await onto?.boundingBox();
  const place = box ? { x: box.x + box.width / 2, y: box.y + box.height / 2 } : { x: 400, y: 300 };
  const session = await page.context().newCDPSession(page);
  const data = { items: [], files: [path], dragOperationsMask: 1 };
  for (const type of ['dragEnter', 'dragOver', 'drop'] as const)
    await session.send('Input.dispatchDragEvent', { type, ...place, data });
  await session.detach();
}
