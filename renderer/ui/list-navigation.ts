import type { KeyboardEvent } from 'react';
import { indexAfterKey } from './scroll-geometry.ts';

/** As a `ref`, it brings an element into view when the element gets it. */
export function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

/** An `onKeyDown` for a pane. A field or a dialog inside it keeps its own Escape. */
export function onEscape(act: () => void): (event: KeyboardEvent) => void {
  return ({ key, target }) => {
    if (key === 'Escape' && target instanceof Element && !target.closest('input, textarea, select, dialog'))
      act();
  };
}

const PAGE = 10;

/** For a section whose buttons are one stop for Tab: arrows go from one to the next and press it. */
export function moveAmongButtons(event: KeyboardEvent<HTMLButtonElement>): void {
  const buttons = [...(event.currentTarget.closest('section')?.querySelectorAll('button') ?? [])];
  const index = indexAfterKey(event.key, buttons.indexOf(event.currentTarget), buttons.length, PAGE);
  if (index === null) return;
  event.preventDefault();
  buttons[index]?.focus();
  buttons[index]?.click();
}
