import { Eraser, Inbox, Pause } from 'lucide-react';
import type { ReactNode } from 'react';
import { clientAddress } from '../../shared/api/client-address.ts';
import { useCapture } from '../capture/store.ts';
import { Waiting } from '../capture/waiting.tsx';
import { NoMatches } from '../filter/no-matches.tsx';
import { useFilter } from '../filter/store.ts';
import { Loading, Placeholder } from '../widgets/placeholder.tsx';
import { useSpan } from './span.ts';

export function NoFrames(): ReactNode {
  const capture = useCapture((state) => state.capture);
  const { cleared, pausedAt } = useSpan();
  const filtered = useFilter((state) => state.applied !== '');
  if (!capture || capture.loading !== null) return <Loading />;
  if (filtered && capture.rows > 0) return <NoMatches />;
  if (pausedAt !== null) return <Placeholder icon={<Pause />} title="The list is paused" />;
  if (cleared) {
    return (
      <Placeholder icon={<Eraser />} title="No frames since you cleared">
        <p>Earlier ones are hidden, and still in the capture.</p>
      </Placeholder>
    );
  }
  if (capture.connections > 0) return <Placeholder icon={<Inbox />} title="No frames here" />;
  if (capture.recording && capture.setup) return <Waiting address={clientAddress(capture.setup)} />;
  return <Placeholder icon={<Inbox />} title="This capture holds no traffic" />;
}
