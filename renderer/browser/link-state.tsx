import './browser.css';
import { Unplug, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';
import { Floating } from '../widgets/floating.tsx';
import { useBrowser } from './store.ts';

const TROUBLE = {
  dropped: 'Reconnecting… Check that Kaftap still runs, and your tunnel if you use one.',
  refused: 'Kaftap was started again and has a new token. Open the address that it printed.',
};

/** Says why the page stands still. In the desktop app it never has to. */
export function LinkState(): ReactNode {
  const { link, uploading } = useBrowser();
  if (link !== 'up') {
    return (
      <Floating key={link} className="toast link-state" role="alert">
        <Unplug className="tone-warning" /> {TROUBLE[link]}
      </Floating>
    );
  }
  if (uploading === null) return null;
  return (
    <Floating className="toast link-state" role="status">
      <Upload /> Uploading {printable(uploading)}…
    </Floating>
  );
}
