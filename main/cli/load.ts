import { counted } from '../../shared/format.ts';
import type { Capture } from '../capture/capture.ts';
import { readKeyLogs } from '../capture/key-logs.ts';
import type { Source, SourceOptions } from '../capture/source.ts';
import { openFile } from '../engine/opened-file.ts';
import type { KeyLogFlags } from './flags.ts';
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

const PROGRESS_MS = 500;

/** Progress is shown only on a terminal, on a line that is wiped afterwards. */
function showProgress(source: Source): () => void {
  if (!process.stderr.isTTY) return () => {};
  let shown = false;
  const show = (text: string): void => {
    shown = true;
    process.stderr.write(`\r${text}\x1b[K`);
  };
  const timer = setInterval(
    () => show(`Reading, ${Math.floor((source.status().loading ?? 1) * 100)}%`),
    PROGRESS_MS,
  );
  return () => {
    clearInterval(timer);
    if (shown) show('');
  };
}

/** Reads a whole file, and says what is missing from it. It stays open until the process ends. */
export async function loadCapture(
  path: string,
  { keylog = [] }: KeyLogFlags,
  needs: Pick<SourceOptions, 'analysers' | 'onlyFor'> = {},
): Promise<Capture> {
  const source = await openFile(path, { changed: () => {}, ...needs, keys: await readKeyLogs(keylog) });
  if (keylog.length > 0 && !source.status().takesKeyLog)
    printMessage(`warning: ${path} holds no packets, so the key log does not apply to it.`);
  const stopShowing = showProgress(source);
  await source.settled().finally(stopShowing);
  noticePrinter(source)();
  printDropped(source);
  return source.capture;
}
