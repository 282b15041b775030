import type { Page } from '@playwright/test';

/**
 * What a user would see as broken: a page or pane that scrolls sideways, a word split across lines, and
 * controls that are cut off with no way to scroll to them.
 */
export function layoutFaults(page: Page): Promise<string[]> {
  return page.evaluate(() => {
    const faults: string[] = [];
    const top = document.querySelector('dialog:modal') ?? document.body;
    const { scrollWidth, scrollHeight } = document.documentElement;
    if (scrollWidth > innerWidth + 1 || scrollHeight > innerHeight + 1) faults.push('the page scrolls');
    for (const pane of [top, ...top.querySelectorAll('[data-panel] > *')]) {
      if (pane.scrollWidth > pane.clientWidth + 1) faults.push(`${pane.parentElement?.id} scrolls sideways`);
    }
    const tabs = document.querySelector('.view-bar .tabs')?.getBoundingClientRect();
    const tool = document.querySelector('.view-tools > *')?.getBoundingClientRect();
    if (tabs && tool && tool.left < tabs.right - 1 && tool.top < tabs.bottom - 1)
      faults.push('the tools overlap the tabs');
    const texts = document.createTreeWalker(top, NodeFilter.SHOW_TEXT);
    while (texts.nextNode()) {
      const text = texts.currentNode;
      if (text.parentElement?.closest('.screen-reader-only')) continue;
      for (const { 0: word, index } of text.textContent?.matchAll(/(?<!\S)[a-z]{2,15}(?!\S)/gi) ?? []) {
        const range = new Range();
        range.setStart(text, index);
        range.setEnd(text, index + word.length);
        const lines = new Set([...range.getClientRects()].map((box) => box.top));
        if (lines.size > 1) faults.push(`“${word}” is split`);
      }
    }
    for (const control of top.querySelectorAll<HTMLElement>('button, input, select, textarea')) {
      if (!control.checkVisibility({ contentVisibilityAuto: true }) || control.closest('.virtual-scroller'))
        continue;
      const box = control.getBoundingClientRect();
      for (let parent = control.parentElement; parent; parent = parent.parentElement) {
        const { overflowY, position } = getComputedStyle(parent);
        if (overflowY === 'visible' && parent !== top) continue;
        const room = parent.getBoundingClientRect();
        // A wide table may scroll sideways.
        const scrolls = overflowY === 'auto' && control.closest('table') !== null;
        const beyond = !scrolls && (box.right > room.right + 1 || box.left < room.left - 1);
        if (beyond || (box.bottom > room.bottom + 1 && overflowY !== 'auto'))
          faults.push(`“${control.ariaLabel ?? control.textContent}” is cut off`);
        if (overflowY === 'auto' || position === 'fixed') break;
      }
    }
    return faults;
  });
}
