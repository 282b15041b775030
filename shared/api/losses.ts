import { counted, printable } from '../format.ts';
import type { CaptureStatus } from './status.ts';

export function clientsCutOff(capture: CaptureStatus | null): string | null {
  // A connection that a hook or a pipe reports does not pass through Kaftap.
  const open = capture?.recording && capture.setup && !capture.run ? capture.openConnections : 0;
  if (open === 0) return null;
  return `${counted(open, 'open connection')} will be cut off.`;
}

/** What would be lost by closing the capture, as sentences for a dialog. Empty when there is no need to ask. */
export function lossesOnClose(capture: CaptureStatus | null): string[] {
  const unsaved = capture?.unsaved ? 'Traffic that is not saved will be lost.' : null;
  const run = capture?.run;
  const command =
    run?.kind === 'command' && run.running
      ? `${printable(run.name)} is still running, and will be stopped.`
      : null;
  return [unsaved, command, clientsCutOff(capture)].filter((loss) => loss !== null);
}
