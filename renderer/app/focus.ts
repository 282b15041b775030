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
  let trail = [document.body];
  let lost = true;
  let chosen: HTMLElement | undefined;

  const settle = (): void => {
    const { activeElement } = document;
    if (activeElement instanceof HTMLElement && activeElement !== document.body) {
      trail = withAncestors(activeElement);
      lost = false;
      chosen = undefined;
    }
  };

  const choose = (): HTMLElement | undefined => {
    const [last] = trail;
    if (last && last !== document.body && takesFocus(last)) return last;
    for (const part of trail) {
      const target = part.isConnected && focusTargetIn(part);
      if (target) return target;
    }
    return undefined;
  };

  new MutationObserver(() => {
    lost ||= trail[0]?.matches('body *:not(:disabled, [hidden])') !== true;
    if (!lost) return;
    chosen = choose();
    chosen?.focus({ preventScroll: true });
  }).observe(document.body, { subtree: true, childList: true, attributeFilter: ['disabled', 'hidden'] });

  // A click on plain text leaves the focus on the page too.
  useView.subscribe(() => {
    lost ||= document.activeElement === document.body;
  });
  window.addEventListener('focusin', ({ target }) => target !== chosen && settle());
  window.addEventListener('keydown', settle, { capture: true });
  window.addEventListener('pointerdown', settle, { capture: true });
}
