import { counted } from '../format.ts';
import type { CaptureStatus } from './status.ts';

export function clientsCutOff(capture: CaptureStatus | null): string | null {
  const open = capture?.recording ? capture.openConnections : 0;
  if (open === 0) return null;
  return `${counted(open, 'open connection')} will be cut off.`;
}

/** What closing the capture would cost, as sentences for a question. Empty when there is no need to ask. */
export function lossesOnClose(capture: CaptureStatus | null): string[] {
  const unsaved = capture?.unsaved ? 'Traffic that is not saved will be lost.' : null;
  return [unsaved, clientsCutOff(capture)].filter((loss) => loss !== null);
}
