// The Versions view's table: what brokers offered, what clients were shown, and what they then used.

import type { ApiVersionsRow, VersionTable } from '../../shared/api/traffic.ts';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { LABEL, type RecordedFrame } from '../../shared/capture/frame.ts';
import { readVersionChanges } from '../../shared/capture/version-changes.ts';
import { equals } from '../../shared/filter/write.ts';
import { printable } from '../../shared/format.ts';
import { MAX_BROKER_LISTENERS, MAX_TRAFFIC_GROUPS } from '../../shared/limits.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { VersionRange } from '../../shared/protocol/definition.ts';
import { apiName, findApi } from '../../shared/protocol/schemas.ts';
import { asStructs, type Struct } from '../../shared/protocol/value.ts';
import { capText } from '../../shared/rewrite/caps.ts';
import { parseVersionPolicy, rewriteVersions, type VersionPolicy } from '../../shared/rewrite/versions.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { Slices } from '../capture/slices.ts';

/** Packs a client id's index and a version into one number. */
const VERSIONS_PER_CLIENT = 0x8000;

function rangesOf(body: Struct): Map<number, VersionRange> {
  return new Map(
    asStructs(body.ApiKeys).map((api) => [
      Number(api.ApiKey),
      { min: Number(api.MinVersion), max: Number(api.MaxVersion) },
    ]),
  );
}

function removedInKafka4(key: number): VersionRange | null {
  const api = findApi(key);
  if (!api || api.currentMin === api.min) return null;
  return { min: api.min, max: api.currentMin === null ? api.max : api.currentMin - 1 };
}

/** The ranges that a connection would be shown now. */
function rangesUnder(policy: VersionPolicy, frame: RecordedFrame): Map<number, VersionRange> {
  const { body } = decodeFrame(frame);
  rewriteVersions(body, policy);
  return rangesOf(body);
}

export class VersionUse {
  private readonly capture: Capture;
  private readonly slices = new Slices();
  /** By API key, then by client and version. */
  private readonly requests = new Map<number, Map<number, number>>();
  /** By the broker's address, the row of its latest ApiVersions response. */
  private readonly offers = new Map<string, number>();
  private readonly nodeIds = new Map<string, number>();

  constructor(capture: Capture) {
    this.capture = capture;
  }

  /** Continues counting for one time slice. `recording` says that there will be further connections. */
  table(wanted: string | null, recording: boolean): VersionTable {
    const { capture, offers } = this;
    const counted = this.slices.advance(capture.index.rows, (row) => this.add(row));
    const [latest] = [...offers].sort(([, one], [, other]) => other - one);
    const broker = wanted !== null && offers.has(wanted) ? wanted : (latest?.[0] ?? null);
    const frame = capture.frameAt(offers.get(broker ?? '') ?? -1);
    const options = (frame ? capture.proxyOf(frame.connection) : capture.setup)?.options;
    const policy = options && parseVersionPolicy(options.versions ?? 'known', options.caps ?? []);
    const brokers = [...offers].map(([address, row]) => {
      const nodeId = this.nodeIds.get(address);
      const title = printable(nodeId === undefined ? address : `broker ${nodeId}, ${address}`);
      return { address, title, connection: capture.index.connection[row] ?? 0 };
    });
    brokers.sort((one, other) => one.title.localeCompare(other.title, 'en', { numeric: true }));
    return {
      counted,
      brokers,
      broker,
      mode: policy?.mode ?? null,
      apis: this.rows(frame, policy, recording),
    };
  }

  private rows(
    frame: RecordedFrame | undefined,
    policy: VersionPolicy | undefined,
    recording: boolean,
  ): ApiVersionsRow[] {
    const offered = rangesOf(frame ? decodeFrame(frame).body : {});
    const shown = frame?.forwarded ? rangesOf(decodeFrame(frame, frame.forwarded).body) : offered;
    const coming = frame && policy && recording ? rangesUnder(policy, frame) : shown;
    const keys = new Set([...offered.keys(), ...this.requests.keys(), ...(policy?.caps.keys() ?? [])]);
    const allChanges = readVersionChanges(frame?.notes?.changes);
    return [...keys]
      .sort((one, other) => one - other)
      .map((key) => {
        const name = apiName(key);
        const [now = null, next = null, cap] = [shown.get(key), coming.get(key), policy?.caps.get(key)];
        const changes = allChanges.filter(({ api }) => api === name);
        const removed = removedInKafka4(key);
        return {
          key,
          name,
          offered: offered.get(key) ?? null,
          shown: now,
          reasons: [...new Set(changes.map(({ reason }) => printable(reason)))],
          next: now?.min === next?.min && now?.max === next?.max ? undefined : next,
          cap: cap ? capText(cap) : '',
          removed,
          used: this.used(key, removed),
        };
      });
  }

  private used(key: number, removed: VersionRange | null): ApiVersionsRow['used'] {
    return [...(this.requests.get(key) ?? [])]
      .sort(([one], [other]) => one - other)
      .map(([use, requests]) => {
        const version = use % VERSIONS_PER_CLIENT;
        const client = this.capture.clientIds.names[Math.floor(use / VERSIONS_PER_CLIENT)];
        return {
          client: printable(client ?? 'no client id', 200),
          filter: equals('client', client ?? ''),
          version,
          requests,
          removed: !!removed && version <= removed.max,
        };
      });
  }

  private add(row: number): void {
    const { index, connections } = this.capture;
    const [flags, key, version] = [index.flags[row] ?? 0, index.apiKey[row] ?? -1, index.version[row] ?? 0];
    const labels = index.labels[row] ?? 0;
    // A raw token is presented as SaslAuthenticate v0, which the client never sent.
    if (flags & (ROW.event | ROW.error) || key < 0 || version < 0 || labels & LABEL['raw-sasl']) return;
    if (flags & ROW.response) {
      const record =
        key === API.ApiVersions && !(labels & LABEL.malformed) && connections.get(index.connection[row] ?? 0);
      if (!record || (this.offers.size >= MAX_BROKER_LISTENERS && !this.offers.has(record.broker))) return;
      this.offers.set(record.broker, row);
      if (record.nodeId !== null) this.nodeIds.set(record.broker, record.nodeId);
      return;
    }
    if (!this.requests.has(key) && this.requests.size < MAX_TRAFFIC_GROUPS) this.requests.set(key, new Map());
    const uses = this.requests.get(key);
    const use = (index.client[row] ?? 0) * VERSIONS_PER_CLIENT + version;
    const count = uses?.get(use);
    if (uses && (count || uses.size < MAX_TRAFFIC_GROUPS)) uses.set(use, (count ?? 0) + 1);
  }
}
