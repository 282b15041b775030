import { counted } from '../../shared/format.ts';
import type { Recording } from '../engine/recording.ts';
import { errorReason } from '../system-error.ts';
import { printMessage } from './output.ts';

/** Says what the file of `--write` holds once recording has stopped, and brings it back if it was deleted. */
export async function finishFile(
  recording: Pick<Recording, 'file' | 'capture' | 'writeFailure' | 'framesWritten'>,
): Promise<void> {
  const { file, capture, writeFailure } = recording;
  if (!file) return;
  const { path, fate } = file;
  const all = counted(capture.index.frames, 'frame');
  if (fate === 'overwritten')
    return printMessage(`warning: ${path} does not hold the ${all} of this capture.`);
  try {
    const restored = await file.restore();
    if (restored) return printMessage(`wrote ${all} to ${restored}, as ${path} was ${fate} while recording`);
  } catch (error) {
    return printMessage(`warning: ${path} was ${fate}, and its ${all} are lost. ${errorReason(error)}`);
  }
  const written = recording.framesWritten();
  const lost = counted(capture.index.frames - written, 'frame');
  if (writeFailure) printMessage(`warning: ${path} lacks the last ${lost}: ${writeFailure}.`);
  printMessage(`wrote ${counted(written, 'frame')} to ${fate ? `the file that was ${path}` : path}`);
}
