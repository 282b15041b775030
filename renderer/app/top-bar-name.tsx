import { type ReactNode, useId } from 'react';

/** A name that the bar may have to cut. Pressing it shows it whole. */
export function TopBarName({ text }: { text: string }): ReactNode {
  const id = useId();
  return (
    <>
      <button type="button" className="top-bar-name clipped" title={text} popoverTarget={id}>
        {text}
      </button>
      <p id={id} popover="auto" className="top-bar-popover top-bar-whole mono">
        {text}
      </p>
    </>
  );
}
