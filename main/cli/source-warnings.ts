import { counted } from '../../shared/format.ts';
import type { Source } from '../capture/source.ts';
import { printMessage } from './output.ts';

/** Returns a function that prints each of a source's notices once. */
export function noticePrinter(source: Source): () => void {
  const printed = new Set<string>();
  return () => {
    for (const { message } of source.status().notices) {
      if (!printed.has(message)) printMessage(`warning: ${message}`);
      printed.add(message);
    }
  };
}

export function printDropped(source: Source): void {
  const { droppedFrames } = source.status();
  if (droppedFrames > 0)
    printMessage(`warning: ${counted(droppedFrames, 'frame')} passed without being recorded.`);
}
