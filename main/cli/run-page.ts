// The page of `kaftap run --web`. The command and its recording stay the terminal's: the page only shows them.

import { basename } from 'node:path';
import type { RunStatus } from '../../shared/api/run.ts';
import { Engine } from '../engine/engine.ts';
import type { Recording } from '../engine/recording.ts';
import type { Ending } from '../run/command.ts';
import { webFormatsFile } from '../user-folder.ts';
import { serveWeb } from '../web/server.ts';
import { interruption } from './exit.ts';
import { printMessage } from './output.ts';
import { confirmEnd } from './web.ts';

export interface RunPage {
  changed(): void;
  /** Shows how the command ended, and keeps the page until Ctrl+C. */
  linger(ending: Ending): Promise<void>;
  close(): Promise<void>;
}

export async function serveRun(recording: Recording, program: string, file?: string): Promise<RunPage> {
  const engine = new Engine({
    formatsFile: webFormatsFile(),
    relayThread: new URL('./relay-thread.js', import.meta.url),
  });
  const status: RunStatus = { kind: 'terminal', name: basename(program), running: true };
  const nothing = async (): Promise<void> => {};
  await engine.show(
    {
      capture: recording.capture,
      status: () => recording.status(),
      settled: () => recording.settled(),
      stop: nothing,
      close: nothing,
    },
    file === undefined ? null : basename(file),
    { status: () => status },
  );
  const front = await serveWeb({ engine, page: new URL('./renderer/', import.meta.url) });
  printMessage(`kaftap: open ${front.url}`);

  // Ctrl+C is the command's while it runs. These signals are meant for Kaftap too.
  let dismissed = false;
  for (const signal of ['SIGTERM', 'SIGHUP'])
    process.once(signal, () => {
      dismissed = true;
    });
  return {
    changed: () => engine.changed(),
    async linger(ending) {
      Object.assign(status, { running: false, ending });
      engine.changed();
      if (dismissed) return;
      const interrupted = interruption();
      printMessage(`kaftap: the command has ended. ${front.url} stays until Ctrl+C.`);
      if ((await interrupted) === 'SIGINT') await confirmEnd(engine, front);
    },
    close: () => front.close().finally(() => engine.shutDown()),
  };
}
