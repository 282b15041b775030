import { counted } from '../../shared/format.ts';
import type { Capture } from '../capture/capture.ts';
import { openFile } from '../engine/opened-file.ts';
import type { Source } from '../engine/source.ts';
import { tell } from './output.ts';

/** Returns a function that prints each of a source's notices once. */
export function noticePrinter(source: Source): () => void {
  const told = new Set<string>();
  return () => {
    for (const { message } of source.status().notices) {
      if (!told.has(message)) tell(`warning: ${message}`);
      told.add(message);
    }
  };
}

export function tellDropped(source: Source): void {
  const { droppedFrames } = source.status();
  if (droppedFrames > 0) tell(`warning: ${counted(droppedFrames, 'frame')} passed without being recorded.`);
}

/** Reads a whole file, and says what is missing from it. It stays open until the process ends. */
export async function loadCapture(path: string): Promise<Capture> {
  const source = await openFile(path, { changed: () => {} });
  await source.settled();
  noticePrinter(source)();
  tellDropped(source);
  return source.capture;
}
