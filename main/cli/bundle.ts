// The entry of the command line's bundle, which serves both of its threads.
import { isMainThread, type Worker } from 'node:worker_threads';
import { offerRelayWorker } from '../engine/relay-worker.ts';

/** From `start.ts`. */
declare const earlyWorker: Worker | undefined;

if (earlyWorker) offerRelayWorker(earlyWorker);
void (isMainThread ? import('./main.ts') : import('../engine/relay-thread.ts'));
