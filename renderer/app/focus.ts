import { useView } from '../state/navigation.ts';

/** Where the focus lands in a part of the page, best first. */
const TARGETS = [
  ':is([role="grid"], [role="tree"], [role="listbox"])[tabindex="0"]',
  'section[tabindex="0"]',
  '[aria-current="true"][tabindex="0"]',
  '.placeholder button',
  '[role="tab"][aria-selected="true"]',
  ':is(button, input, select, textarea, summary, [tabindex="0"]):not([tabindex="-1"])',
];

function takesFocus(element: Element): boolean {
  return element.checkVisibility() && !element.matches(':disabled');
}

export function focusTargetIn(part: Element): HTMLElement | undefined {
  for (const selector of TARGETS) {
    const target = [...part.querySelectorAll<HTMLElement>(selector)].find(takesFocus);
    if (target) return target;
  }
  return undefined;
}

function withAncestors(element: HTMLElement | null): HTMLElement[] {
  return element ? [element, ...withAncestors(element.parentElement)] : [];
}

/**
 * When the focused element is removed, hidden or disabled, a browser drops the focus on the page, where no key
 * does anything. This moves it to the best target in the nearest part of the page that is left. What replaces
 * the element may load later, so the choice is made again until the user acts or other code moves the focus.
 */
export function keepFocus(): void {
  let last: HTMLElement | undefined;
  /** From the nearest outwards, as they were when `last` took the focus. */
  let parts = [document.body];
  let lost = true;
  let chosen: HTMLElement | undefined;

  const settle = (): void => {
    const { activeElement } = document;
    if (activeElement instanceof HTMLElement && activeElement !== document.body) {
      last = activeElement;
      parts = withAncestors(last.parentElement);
      lost = false;
      chosen = undefined;
    }
  };

  const choose = (): HTMLElement | undefined => {
    if (last && takesFocus(last)) return last;
    for (const part of parts) {
      const target = part.isConnected && focusTargetIn(part);
      if (target) return target;
    }
    return undefined;
  };

  new MutationObserver(() => {
    lost ||= last?.matches('body *:not(:disabled, [hidden])') !== true;
    if (!lost) return;
    chosen = choose();
    chosen?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled', 'hidden'] });

  // Another view takes the focus, unless the user is going through the sidebar.
  useView.subscribe(({ view }, before) => {
    if (view === before.view || document.activeElement?.closest('nav')) return;
    last = undefined;
    parts = withAncestors(document.querySelector('.view-bar')?.parentElement ?? document.body);
    lost = true;
  });
  window.addEventListener('focusin', ({ target }) => target !== chosen && settle());
  window.addEventListener('keydown', settle, { capture: true });
  window.addEventListener('pointerdown', settle, { capture: true });
}
