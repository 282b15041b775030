// The schemas of one capture, by id: those in its log, and those that the user's registry gives.

import type { EventOf } from '../../shared/capture/events.ts';
import {
  MAX_COMPILE_MS,
  MAX_KEPT_SCHEMA_BYTES,
  MAX_SCHEMA_BYTES,
  MAX_SCHEMAS,
} from '../../shared/payloads/limits.ts';
import type { Schema, SchemaSource, Unavailable } from '../../shared/payloads/schema.ts';
import type { SchemaId } from '../../shared/payloads/schema-id.ts';
import { compileSchema, type SchemaTexts } from '../../shared/schemas/compile.ts';
import { BadSchema } from '../../shared/schemas/scalars.ts';
import { inTime } from './in-time.ts';
import { parseProto } from './proto-text.ts';
import type { RegistryClient, RegistryError } from './registry-client.ts';

const MAX_REQUESTS = 4;
const RETRY_MS = 30_000;

type SchemaEvent = EventOf<'schema'>;

interface Known {
  event: SchemaEvent;
  /** Made on first use. */
  schema?: Schema | Unavailable;
}

/** What one registry was asked, and what came of it. */
interface Lookups {
  registry: RegistryClient;
  fetched: Map<SchemaId, Known>;
  /** Those that have not come, each with the time from which it may be asked for again. */
  missing: Map<SchemaId, Unavailable & { retryAt: number }>;
  queue: SchemaId[];
  requests: Set<Promise<void>>;
  bytes: number;
  problem?: string;
}

function sizeOf({ text, references }: SchemaTexts): number {
  return references.reduce((sum, reference) => sum + reference.text.length, text.length);
}

function compiled(event: SchemaEvent, milliseconds: number): Schema | Unavailable {
  try {
    if (sizeOf(event) > 2 * MAX_SCHEMA_BYTES) throw new BadSchema('it is too large');
    return inTime(milliseconds, () => compileSchema(event, parseProto));
  } catch (error) {
    if (!(error instanceof BadSchema)) throw error;
    return { problem: `Schema ${event.id} cannot be used: ${error.message}`, absent: false };
  }
}

export class CaptureSchemas implements SchemaSource {
  /** For a recording that keeps them in its log at once. */
  onFetched: (event: SchemaEvent) => void = () => {};

  private readonly changed: () => void;
  private readonly logged = new Map<SchemaId, Known>();
  private loggedBytes = 0;
  /** What is left for all of the capture's schemas. */
  private compileMs = 6 * MAX_COMPILE_MS;
  private lookups: Lookups | undefined;

  constructor(changed: () => void) {
    this.changed = changed;
  }

  get registry(): RegistryClient | undefined {
    return this.lookups?.registry;
  }

  /** The registry's latest failure, unless it has given a schema since. A schema that it lacks is no failure. */
  get problem(): string | undefined {
    return this.lookups?.problem;
  }

  /** Says why the registry has yet to give some schema that it was asked for, and may have. */
  get shortfall(): string | undefined {
    for (const [id, { absent, problem }] of this.lookups?.missing ?? [])
      if (!absent && !this.logged.has(id)) return `Some schemas are missing. ${problem}.`;
    return undefined;
  }

  get count(): number {
    return this.logged.size + this.unlogged(0).length;
  }

  get waiting(): boolean {
    return (this.lookups?.requests.size ?? 0) > 0;
  }

  /** Forgets what another registry gave, as an id means nothing outside its own. */
  use(registry: RegistryClient | undefined): void {
    const before = this.lookups;
    before?.queue.splice(0);
    const kept = before?.registry.name === registry?.name ? before : undefined;
    const [fetched, bytes] = [kept?.fetched ?? new Map(), kept?.bytes ?? 0];
    this.lookups = registry && {
      registry,
      fetched,
      bytes,
      missing: new Map(),
      queue: [],
      requests: new Set(),
    };
    this.changed();
  }

  /** The log's schema wins over a registry's, which may not be the one that the clients used. */
  addLogged(event: SchemaEvent): void {
    this.loggedBytes += sizeOf(event);
    if (this.logged.size >= MAX_SCHEMAS || this.loggedBytes > 2 * MAX_KEPT_SCHEMA_BYTES) return;
    this.logged.set(event.id, { event });
    this.changed();
  }

  /** What a copy of the log needs beside it. */
  unlogged(time: number): SchemaEvent[] {
    const fetched = [...(this.lookups?.fetched.values() ?? [])];
    return fetched.flatMap(({ event }) => (this.logged.has(event.id) ? [] : { ...event, time }));
  }

  find(id: SchemaId): Schema | Unavailable {
    const { lookups } = this;
    const known = this.logged.get(id) ?? lookups?.fetched.get(id);
    if (known) return known.schema ?? this.compile(known);
    if (!lookups)
      return { problem: `Schema ${id} is not in the capture, and no registry is named`, absent: true };
    const before = lookups.missing.get(id);
    if (before && Date.now() < before.retryAt) return before;
    if (
      !before &&
      (lookups.missing.size + lookups.fetched.size >= MAX_SCHEMAS || lookups.bytes > MAX_KEPT_SCHEMA_BYTES)
    )
      return { problem: 'The capture names too many schemas, so no more are asked for', absent: true };
    const problem = `Waiting for schema ${id} from ${lookups.registry.name}`;
    const asked = { problem, absent: false, ...before, retryAt: Infinity };
    lookups.missing.set(id, asked);
    lookups.queue.push(id);
    this.askNext(lookups);
    return asked;
  }

  /** Asks again for those that failed long enough ago or, with `now`, for all that failed. */
  retry(now = false): void {
    for (const [id, missing] of this.lookups?.missing ?? []) {
      if (now && missing.retryAt < Infinity) missing.retryAt = 0;
      this.find(id);
    }
  }

  async settled(): Promise<void> {
    while (this.waiting) await Promise.all(this.lookups?.requests ?? []);
  }

  private compile(known: Known): Schema | Unavailable {
    const start = performance.now();
    known.schema = compiled(known.event, Math.min(MAX_COMPILE_MS, this.compileMs));
    this.compileMs -= performance.now() - start;
    return known.schema;
  }

  private askNext(lookups: Lookups): void {
    const id = lookups.requests.size < MAX_REQUESTS ? lookups.queue.shift() : undefined;
    if (id === undefined) return;
    const request = lookups.registry
      .fetch(id)
      .then(
        (texts) => this.came(lookups, { type: 'schema', time: Date.now(), id, ...texts }),
        (error) => this.failed(lookups, id, error),
      )
      .finally(() => {
        lookups.requests.delete(request);
        this.askNext(lookups);
        if (lookups === this.lookups) this.changed();
      });
    lookups.requests.add(request);
  }

  private came(lookups: Lookups, event: SchemaEvent): void {
    lookups.missing.delete(event.id);
    lookups.fetched.set(event.id, { event });
    lookups.bytes += sizeOf(event);
    lookups.problem = undefined;
    if (lookups === this.lookups) this.onFetched(event);
  }

  private failed(lookups: Lookups, id: SchemaId, { scope, message: problem }: RegistryError): void {
    const absent = scope === 'absent';
    if (!absent) lookups.problem = problem;
    // The others would each wait as long, or be refused as well.
    for (const each of [id, ...(scope === 'registry' ? lookups.queue.splice(0) : [])])
      lookups.missing.set(each, { problem, absent, retryAt: absent ? Infinity : Date.now() + RETRY_MS });
  }
}
