import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { readKeyLogs } from '../capture/key-logs.ts';
import { isPipe } from '../capture/pipe.ts';
import type { Source, SourceOptions } from '../capture/source.ts';
import { openFile } from '../engine/opened-file.ts';
import type { PipeFlags } from './flags.ts';
import type { Following } from './follow.ts';
import { printMessage } from './output.ts';
import { noticePrinter, printDropped } from './source-warnings.ts';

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

export function refuseWrite({ write }: PipeFlags): void {
  if (write !== undefined)
    throw new UserError(
      'It keeps the packets of a pipe. For a file, use kaftap export FILE --to OUT.kaftap',
      'write',
    );
}

/** Reads a whole file or pipe, and says what is missing from it. It stays open until the process ends. */
export async function loadCapture(
  path: string,
  flags: PipeFlags,
  needs: Following & Pick<SourceOptions, 'onlyFor'> = {},
): Promise<Capture> {
  if (isPipe(path)) return (await import('./follow.ts')).followPipe(path, flags, needs);
  refuseWrite(flags);
  const { keylog = [] } = flags;
  const source = await openFile(path, { changed: () => {}, ...needs, keys: await readKeyLogs(keylog) });
  if (keylog.length > 0 && !source.status().takesKeyLog)
    printMessage(`warning: ${path} holds no packets, so the key log does not apply to it.`);
  const stopShowing = showProgress(source);
  await source.settled().finally(stopShowing);
  noticePrinter(source)();
  printDropped(source);
  return source.capture;
}
