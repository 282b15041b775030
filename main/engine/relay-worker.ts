// The relay's thread takes as long to load as the command line itself, so a command in a hurry starts it first.
import { Worker } from 'node:worker_threads';

let startedEarly: Worker | undefined;

export function offerRelayWorker(worker: Worker): void {
  startedEarly = worker;
  // The command may be refused before it takes the thread.
  startedEarly.unref();
}

export function takeRelayWorker(script: URL): Worker {
  const worker = startedEarly ?? new Worker(script);
  startedEarly = undefined;
  worker.ref();
  return worker;
}
