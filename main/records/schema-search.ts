import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from '../capture/capture.ts';
import { FrameBatches } from '../capture/frame-batches.ts';
import { timeSlice } from '../capture/slices.ts';
import type { RegistryClient } from '../schemas/registry-client.ts';

/** For a registry that keeps answering. One that does not fails all requests at its first timeout. */
const PATIENCE_MS = 30_000;
const CARRIERS: readonly number[] = [API.Produce, API.Fetch, API.ShareFetch];

/** Asks the capture's registry for the schemas of all its records, whether or not anyone has looked at them. */
export class SchemaSearch {
  private readonly capture: Capture;
  private searched: { registry?: RegistryClient; rows: number } = { rows: 0 };
  private running: Promise<void> | undefined;

  constructor(capture: Capture) {
    this.capture = capture;
  }

  /** Reads the rows that are new, in slices. Without a registry it does nothing. */
  catchUp(): Promise<void> {
    this.running ??= this.search().finally(() => {
      this.running = undefined;
    });
    return this.running;
  }

  /** For a file that should decode offline. */
  async finish(): Promise<void> {
    if (!this.capture.schemas.registry) return;
    await this.running;
    this.capture.schemas.retry(true);
    await this.catchUp();
    await Promise.race([this.capture.schemas.settled(), sleep(PATIENCE_MS, undefined, { ref: false })]);
  }

  private async search(): Promise<void> {
    const { capture } = this;
    const { index, schemas, payloads } = capture;
    const { registry } = schemas;
    schemas.retry();
    if (registry !== this.searched.registry) this.searched = { registry, rows: 0 };
    let lasts = timeSlice();
    for (const end = registry ? index.rows : 0; this.searched.rows < end; this.searched.rows++) {
      if (!CARRIERS.includes(index.apiKey[this.searched.rows] ?? -1)) continue;
      for (const { batch } of new FrameBatches(capture, this.searched.rows).batches())
        if (!batch.header?.control) for (const record of batch.records()) payloads.askFor(record);
      if (lasts()) continue;
      await nextTurn();
      if (schemas.registry !== registry) return;
      lasts = timeSlice();
    }
  }
}
