import { basename } from 'node:path';
import { isLoopback } from '../../shared/address.ts';
import type { Outcome } from '../../shared/api/engine.ts';
import { lossesOnClose } from '../../shared/api/losses.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { parseListen } from '../../shared/options/parse-values.ts';
import { UserError } from '../../shared/user-error.ts';
import { isPipe } from '../capture/pipe.ts';
import { Engine } from '../engine/engine.ts';
import { orThrow } from '../outcome.ts';
import { webFormatsFile } from '../user-folder.ts';
import { serveWeb, type WebFront } from '../web/server.ts';
import { runDesktopApp } from './desktop-app.ts';
import { interruption } from './exit.ts';
import { closingWords } from './finding-lines.ts';
import type { PipeFlags } from './flags.ts';
import { openPackets } from './follow.ts';
import { refuseWrite } from './load.ts';
import { complain, printMessage, serveDespiteOutput } from './output.ts';
import { finishFile } from './written-file.ts';

export interface WebFlags extends PipeFlags {
  listen?: string;
}

/** Warns of unsaved captures and waits for a second Ctrl+C. Without a terminal, the first signal ends Kaftap. */
export async function confirmEnd(engine: Engine, front: WebFront): Promise<void> {
  const kept = front.losses();
  const losses = [...lossesOnClose((await engine.settledStatus()).capture), ...kept];
  if (losses.length === 0 || !(process.stdin.isTTY || process.stderr.isTTY)) return;
  const again = interruption();
  printMessage(`${losses.join(' ')} Press Ctrl+C again to quit all the same.`);
  // The user may have answered the warning with a save, whose download may have failed.
  if ((await again) === 'SIGINT' && front.losses().join() !== kept.join()) await confirmEnd(engine, front);
}

async function serve(
  flags: WebFlags,
  begin: (engine: Engine, interrupted: Promise<unknown>) => Promise<Outcome> | undefined,
): Promise<void> {
  const listen = flags.listen === undefined ? undefined : parseListen(flags.listen.trim());
  const interrupted = interruption();
  const engine = new Engine({
    formatsFile: webFormatsFile(),
    relayThread: new URL('./relay-thread.js', import.meta.url),
  });
  const front = await serveWeb({ engine, page: new URL('./renderer/', import.meta.url), listen });
  try {
    orThrow((await begin(engine, interrupted)) ?? { ok: true });
    if (listen && !isLoopback(listen.host))
      printMessage(
        'Serving beyond loopback, without encryption: others on the network can read the token and the capture.',
      );
    printMessage(`Open ${front.url}`);
    if ((await interrupted) === 'SIGINT') await confirmEnd(engine, front);
  } finally {
    await front.close().finally(() => engine.shutDown());
  }
}

/** The page stays when the pipe ends, and the terminal gets the verdict. */
async function servePipe(path: string, flags: WebFlags): Promise<void> {
  await serve(flags, async (engine, interrupted) => {
    const source = await openPackets(path, flags, { changed: () => engine.changed(), interrupted });
    source.whenEnded(async () => {
      await finishFile(source);
      if (source.failure) complain(source.failure.message);
      else closingWords(diagnose(source.capture.diagnoser)).forEach(printMessage);
    });
    return engine.show(source, flags.write === undefined ? null : basename(flags.write));
  });
}

export function runWeb(file: string | undefined, flags: WebFlags): Promise<void> {
  if (flags.keylog && file === undefined) throw new UserError('Name the pcap that it decrypts', 'keylog');
  if (file !== undefined && isPipe(file)) return serveDespiteOutput(() => servePipe(file, flags));
  refuseWrite(flags);
  return serveDespiteOutput(() =>
    serve(flags, (engine) =>
      file === undefined ? undefined : engine.openCapture(file, undefined, flags.keylog),
    ),
  );
}

export async function runDemo(flags: WebFlags): Promise<void> {
  if (flags.listen === undefined && runDesktopApp(new URL('..', import.meta.url), ['--demo'])) return;
  await serveDespiteOutput(() => serve(flags, (engine) => engine.startDemo(null)));
}
