import type { Worker } from 'node:worker_threads';
import { type BirpcReturn, createBirpc } from 'birpc';
import type { Outcome } from '../../shared/api/engine.ts';
import { orThrow } from '../outcome.ts';
import type { RelayCalls, RelayEvents } from './relay-thread.ts';
import { takeRelayWorker } from './relay-worker.ts';

export interface RelayWatcher extends RelayEvents {
  /** The thread died, and the proxy with it. */
  crashed(error: Error): void;
}

/** The engine's handle on a running relay thread. */
export class Relay {
  readonly calls: BirpcReturn<RelayCalls, RelayEvents>;
  private readonly worker: Worker;

  static async start(
    script: URL,
    begin: (calls: RelayCalls) => Promise<Outcome>,
    watcher: RelayWatcher,
  ): Promise<Relay> {
    const relay = new Relay(script, watcher);
    try {
      orThrow(await begin(relay.calls));
    } catch (error) {
      await relay.worker.terminate();
      throw error;
    }
    return relay;
  }

  private constructor(script: URL, watcher: RelayWatcher) {
    const worker = takeRelayWorker(script);
    this.worker = worker;
    this.calls = createBirpc<RelayCalls, RelayEvents>(
      { progress: watcher.progress },
      {
        post: (message) => worker.postMessage(message),
        on: (receive) => worker.on('message', receive),
        timeout: -1,
      },
    );
    worker.on('error', (error) => {
      this.calls.$close(error);
      watcher.crashed(error);
    });
  }

  async stop(): Promise<void> {
    try {
      await this.calls.stop();
    } finally {
      await this.worker.terminate();
    }
  }
}
