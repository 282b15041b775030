import { EyeOff, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { counted, formatBytes } from '../../shared/format.ts';
import { KeptNote } from '../components/kept-captures.tsx';
import { useCapture } from '../state/capture.ts';
import { newCapture } from '../state/capture-commands.ts';
import { useListBounds } from '../state/list-bounds.ts';
import { Keys } from '../ui/keys.tsx';
import { showPalette } from './commands.ts';

export function StatusBar(): ReactNode {
  const capture = useCapture((state) => state.capture);
  const cleared = useListBounds((state) => state.cleared);
  if (!capture) return null;
  const { recording, maxBytes, loading, droppedFrames } = capture;
  // The status lags, so it may be older than the Clear.
  const sinceClear = (count: 'frames' | 'connections'): number =>
    Math.max(0, capture[count] - (cleared?.[count] ?? 0));
  return (
    <footer className="status-bar">
      <span>
        {cleared && 'Since you cleared: '}
        {counted(sinceClear('frames'), 'frame')}
      </span>
      <span>
        {counted(sinceClear('connections'), 'connection')}
        {recording && `, ${capture.openConnections} open`}
      </span>
      <span className="status-bar-aside" title="The size of the capture, which holds more than the frames">
        {formatBytes(capture.bytes)}
        {recording && maxBytes !== null && ` of ${formatBytes(maxBytes)}`}
      </span>
      {droppedFrames > 0 && (
        <span className="tone-warning">
          <TriangleAlert /> {counted(droppedFrames, 'frame')} relayed but not recorded
        </span>
      )}
      {loading !== null && (
        <span>
          <progress value={loading} aria-label="Reading the file" /> Reading, {Math.floor(loading * 100)}%
        </span>
      )}
      {loading !== null && (
        <button type="button" onClick={newCapture.run}>
          Cancel
        </button>
      )}
      <div className="status-bar-gap" />
      {capture.unsaved && <span>Not saved</span>}
      {!capture.unsaved && capture.name !== null && <KeptNote capture={capture.id} />}
      <span
        className="status-bar-aside"
        title="Passwords, proofs and tokens are masked before anything is stored or shown"
      >
        <EyeOff /> Secrets masked
      </span>
      <button type="button" onClick={showPalette.run}>
        {showPalette.shortcut && <Keys shortcut={showPalette.shortcut} />} Commands
      </button>
    </footer>
  );
}
