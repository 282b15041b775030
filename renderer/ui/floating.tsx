import type { HTMLAttributes, ReactNode } from 'react';

function raise(element: HTMLElement | null): void {
  // Its dialog may have closed in the same render.
  if (element?.isConnected) element.showPopover();
}

/** A popover, so that it lies above all that is shown when it mounts. No z-index gets above a modal dialog. */
export function Floating(props: HTMLAttributes<HTMLDivElement>): ReactNode {
  return <div {...props} popover="manual" ref={raise} />;
}
