import './faults.css';
import { X } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useLayoutEffect, useRef, useState } from 'react';
import { useCapture } from '../../state/capture.ts';
import { toggleFaults, useFaultPanel } from '../../state/faults.ts';
import { Button } from '../../ui/button.tsx';
import { NoFaults } from './obstacles.tsx';
import { Offers } from './offers.tsx';
import { Rules } from './rules.tsx';

function OpenPanel(): ReactNode {
  const faults = useCapture(({ capture }) => capture?.faults);
  const target = useFaultPanel((state) => state.target);
  const panel = useRef<HTMLElement>(null);
  const [opener] = useState(document.activeElement);
  useLayoutEffect(() => {
    const element = panel.current;
    return () => {
      if (opener instanceof HTMLElement && element?.contains(document.activeElement)) opener.focus();
    };
  }, [opener]);
  // Each "Make this fail" brings the focus here again.
  useLayoutEffect(() => panel.current?.focus(), [target]);
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key === 'Escape') toggleFaults.run();
  };
  return (
    <section ref={panel} className="faults" aria-label="Faults" tabIndex={-1} onKeyDown={onKeyDown}>
      <div className="fault-columns">
        {faults ? (
          <>
            <Offers target={target} />
            <Rules faults={faults} />
          </>
        ) : (
          <NoFaults />
        )}
      </div>
      <Button look="quiet" aria-label="Close the Faults panel" onClick={toggleFaults.run}>
        <X />
      </Button>
    </section>
  );
}

/** It lies above the views, so that the frames and findings of a fault show while its rule is switched. */
export function FaultsPanel(): ReactNode {
  return useFaultPanel(({ open }) => open) && <OpenPanel />;
}
