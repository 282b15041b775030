import type { DiffApi } from '../../shared/api/engine.ts';
import type {
  FoundRecord,
  RecordJourney,
  RecordListPage,
  RecordPlace,
} from '../../shared/api/record-list.ts';
import type { TopicTraffic, Traffic, VersionTable } from '../../shared/api/traffic.ts';
import { copyOf, NO_BYTES } from '../../shared/bytes.ts';
import type { FrameForm, RowDetail } from '../../shared/describe/frame-detail.ts';
import { jsonLine } from '../../shared/describe/json.ts';
import type { FilterTerm, RowPage, RowQuery } from '../../shared/describe/rows.ts';
import type { ClientGroup } from '../../shared/diagnosis/connections.ts';
import { listClients } from '../../shared/diagnosis/diagnoser/client-list.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import {
  drawGroup,
  type GroupChoice,
  type GroupTimeline,
  listGroups,
} from '../../shared/diagnosis/diagnoser/group-timeline.ts';
import type { Diagnosis } from '../../shared/diagnosis/findings.ts';
import type { Handshake } from '../../shared/diagnosis/handshake/diagram.ts';
import type { Diff, DiffChoices, DiffQuery } from '../../shared/diff/result.ts';
import { NOTHING_SEEN, type SeenValues } from '../../shared/filter/complete.ts';
import { MAX_BYTES_PER_CALL, MAX_ROWS_PER_CALL } from '../../shared/limits.ts';
import type { GroupBlob } from '../../shared/records/group-blobs.ts';
import type {
  BatchLine,
  PayloadPlace,
  PayloadText,
  RecordDetail,
  RecordPage,
} from '../../shared/records/record-lines.ts';
import { ALL_SEARCHED } from '../../shared/records/unsearched.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { fieldTerms, rowTerms } from '../capture/filter-terms.ts';
import type { RowList } from '../capture/row-list.ts';
import { nearestError } from '../capture/row-list.ts';
import { rowAt, rowDetail, rowJson } from '../capture/rows.ts';
import { groupBlobsAt } from '../records/group-blobs.ts';

import type { CurrentCapture } from './current-capture.ts';

/** The half of the engine that only reads: a window's questions about the current capture. */
export class CaptureQueries {
  protected current: CurrentCapture | undefined;

  async rows(query: RowQuery, start: number, count: number): Promise<RowPage> {
    if (!this.current) return { total: 0, searched: 1, start: 0, rows: [] };
    const { capture } = this.current.source;
    const list = this.current.queries.show(query);
    const most = Math.min(count, MAX_ROWS_PER_CALL);
    const first = start < 0 ? Math.max(0, list.length - most) : start;
    const places = Array.from(
      { length: Math.max(0, Math.min(most, list.length - first)) },
      (_, at) => first + at,
    );
    const { tail } = this.current;
    const reusable = start < 0 && tail.amended === capture.amended;
    const known = new Map(reusable ? tail.rows.map((listed) => [listed.row, listed]) : []);
    const rows = places
      .map((position) => list.rowAt(position))
      .flatMap((row) => known.get(row) ?? rowAt(capture, row) ?? []);
    if (start < 0) this.current.tail = { rows, amended: capture.amended };
    return { total: list.length, searched: list.searched, unsearched: list.unsearched, start: first, rows };
  }

  async position(query: RowQuery, row: number): Promise<number | null> {
    const passed = (list: RowList): boolean => list.length > 0 && list.rowAt(list.length - 1) >= row;
    return (await this.current?.queries.search(query, passed))?.positionOf(row) ?? null;
  }

  async errorRow(query: RowQuery, from: number | null, step: 1 | -1): Promise<number | null> {
    const { current } = this;
    const list = await current?.queries.search(query, () => false);
    return current && list ? nearestError(current.source.capture, list, from, step) : null;
  }

  async filterValues(): Promise<{ seen: SeenValues; complete: boolean }> {
    return this.current?.seen.values() ?? { seen: NOTHING_SEEN, complete: true };
  }

  async rowTerms(row: number): Promise<FilterTerm[]> {
    return this.capture ? rowTerms(this.capture, row) : [];
  }

  async fieldTerms(row: number, start: number, end: number): Promise<FilterTerm[]> {
    return this.capture ? fieldTerms(this.capture, row, start, end) : [];
  }

  async rowOfFrame(id: number): Promise<number | null> {
    const row = this.capture?.index.rowOfFrame(id) ?? -1;
    return row < 0 ? null : row;
  }

  async rowDetail(row: number): Promise<RowDetail | null> {
    return (this.capture && rowDetail(this.capture, row)) ?? null;
  }

  async rowJson(row: number): Promise<string | null> {
    const object = this.capture && rowJson(this.capture, row);
    return object ? jsonLine(object) : null;
  }

  async frameBytes(row: number, form: FrameForm, start: number, length: number): Promise<Uint8Array> {
    const frame = this.capture?.frameAt(row);
    const bytes = (form === 'received' ? frame?.bytes : frame?.forwarded) ?? NO_BYTES;
    return copyOf(bytes.subarray(start, start + Math.min(length, MAX_BYTES_PER_CALL)));
  }

  async records(row: number, start: number, count: number): Promise<RecordPage> {
    return this.current?.records.page(row, start, count) ?? { total: 0, searched: 1, start: 0, lines: [] };
  }

  async recordDetail(row: number, line: number): Promise<RecordDetail | BatchLine | null> {
    return this.current?.records.detail(row, line) ?? null;
  }

  async payloadText(
    row: number,
    line: number,
    place: PayloadPlace,
    format: string,
  ): Promise<PayloadText | null> {
    return this.current?.records.payloadText(row, line, place, format) ?? null;
  }

  async recordList(query: RowQuery, start: number, count: number): Promise<RecordListPage> {
    const page = this.current?.recordLists.page(query, start, count);
    return page ?? { total: 0, searched: 1, unsearched: ALL_SEARCHED, start: 0, records: [] };
  }

  async foundRecord(place: RecordPlace): Promise<FoundRecord | null> {
    return this.current?.recordLists.found(place) ?? null;
  }

  async followRecord(place: RecordPlace): Promise<RecordJourney | null> {
    return this.current?.recordLists.follow(place) ?? null;
  }

  async recordsJson(query: RowQuery): Promise<{ text: string; records: number }> {
    return this.opened.recordLists.json(query);
  }

  async groupBlobs(row: number): Promise<GroupBlob[]> {
    return this.capture ? groupBlobsAt(this.capture, row) : [];
  }

  async startAttempt(): Promise<number> {
    return this.opened.source.capture.diagnoser.attempts.start();
  }

  async clients(since = 0): Promise<{ groups: ClientGroup[]; more: number }> {
    return this.capture ? listClients(this.capture.diagnoser, since) : { groups: [], more: 0 };
  }

  async diagnosis(since = 0): Promise<Diagnosis> {
    return this.capture
      ? diagnose(this.capture.diagnoser, since)
      : { findings: [], seen: [], checked: [], blindSpots: [] };
  }

  async handshake(connection: number): Promise<Handshake | null> {
    return this.capture?.handshake(connection) ?? null;
  }

  async groups(): Promise<GroupChoice[]> {
    return this.capture ? listGroups(this.capture.diagnoser.captureFacts) : [];
  }

  async groupTimeline(key: string): Promise<GroupTimeline | null> {
    return (this.capture && drawGroup(this.capture.diagnoser.captureFacts, key)) ?? null;
  }

  async diff(query: DiffQuery): Promise<Diff> {
    return this.opened.comparisons.diff(query);
  }

  async diffChoices(): Promise<DiffChoices> {
    return this.opened.comparisons.choices();
  }

  async diffSuggestion(connection: number | null): ReturnType<DiffApi['diffSuggestion']> {
    return this.opened.comparisons.suggest(connection);
  }

  async traffic(from: number): Promise<Traffic> {
    return this.opened.statistics.traffic(from);
  }

  async topicTraffic(from: number): Promise<TopicTraffic> {
    return this.opened.statistics.topicTraffic(from);
  }

  async versions(broker: string | null): Promise<VersionTable> {
    return this.opened.statistics.versions.table(broker, this.opened.source.status().recording);
  }

  protected get opened(): CurrentCapture {
    if (!this.current) throw new UserError('No capture is open');
    return this.current;
  }

  protected get capture(): Capture | undefined {
    return this.current?.source.capture;
  }
}
