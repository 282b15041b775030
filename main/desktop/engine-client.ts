import { Worker } from 'node:worker_threads';
import { createBirpc } from 'birpc';
import type { EngineApi, EngineFiles } from '../../shared/api/engine.ts';

export type DesktopEngine = EngineApi & EngineFiles;

/** Should the thread die, every call from then on fails, and the window says so. */
export function startEngineThread(folders: {
  scratch: string;
  installedHooks: string;
  formatsFile: string;
}): DesktopEngine {
  const thread = new Worker(new URL('./engine-thread.js', import.meta.url), { workerData: folders });
  const engine = createBirpc<DesktopEngine>(
    {},
    {
      post: (message) => thread.postMessage(message),
      on: (listener) => thread.on('message', listener),
      // `nextStatus` waits for as long as nothing happens.
      timeout: -1,
    },
  );
  thread.on('error', (error) => {
    console.error(error);
    engine.$close(error);
  });
  return engine;
}
