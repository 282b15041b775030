import type { HTMLAttributes, ReactNode } from 'react';

function raise(element: HTMLElement | null): void {
  element?.showPopover();
}

/** Lies over all that is shown when it mounts, even a modal dialog, which no z-index gets past. */
export function Floating(props: HTMLAttributes<HTMLDivElement>): ReactNode {
  return <div {...props} popover="manual" ref={raise} />;
}
