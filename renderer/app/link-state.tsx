import { Unplug, Upload } from 'lucide-react';
import type { ReactNode } from 'react';
import { printable } from '../../shared/format.ts';
import { useCapture } from '../state/capture.ts';
import { useBrowser } from '../state/engine/browser.ts';
import { Floating } from '../ui/floating.tsx';
import { Failure, Loading } from '../ui/placeholder.tsx';

const TROUBLE = {
  dropped: 'Reconnecting… Check that Kaftap still runs, and your tunnel if you use one.',
  'no-token': 'Kaftap needs its token. Open the whole address that it printed, with ?token=… at its end.',
  'old-token': 'Kaftap has a new token each time it starts. Open the whole address that it printed last.',
};

/** Fills the page until the first answer comes. */
export function Connecting(): ReactNode {
  const link = useBrowser((state) => state.link);
  if (link === 'up' || link === 'dropped') return <Loading />;
  return <Failure title="This page has no access to Kaftap" message={TROUBLE[link]} />;
}

/** In a browser, says that the connection to Kaftap is down or that an upload is under way. */
export function LinkState(): ReactNode {
  const { link, uploading } = useBrowser();
  const answered = useCapture((state) => state.revision >= 0);
  if (link === 'dropped' || (link !== 'up' && answered)) {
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
