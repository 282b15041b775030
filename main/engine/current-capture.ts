import { basename } from 'node:path';
import type { RunApi, RunStatus } from '../../shared/api/run.ts';
import type { CaptureStatus } from '../../shared/api/status.ts';
import type { Row } from '../../shared/describe/rows.ts';
import { spansDays } from '../capture/days.ts';
import type { LogTarget } from '../capture/log-writer.ts';
import { RowQueries } from '../capture/row-queries.ts';
import { saveLog } from '../capture/save.ts';
import { SeenValuesIndex } from '../capture/seen-values.ts';
import type { Source } from '../capture/source.ts';
import { FrameRecords } from '../records/frame-records.ts';
import { SchemaSearch } from '../records/schema-search.ts';
import { Statistics } from '../traffic/statistics.ts';
import { Comparisons } from './comparisons.ts';
import { RecordLists } from './record-lists.ts';
import { Recording } from './recording.ts';

/**
 * The program whose hooks fill a capture. Only a command that the engine started has the members other than its
 * status.
 */
export interface Run {
  status(): RunStatus;
  output?: RunApi['runOutput'];
  again?(): Promise<void>;
  stop?(): Promise<void>;
}

/** The capture that the engine holds, with all that has been worked out about it. */
export class CurrentCapture {
  readonly source: Source;
  readonly run: Run | undefined;
  readonly queries: RowQueries;
  readonly seen: SeenValuesIndex;
  readonly records: FrameRecords;
  readonly recordLists: RecordLists;
  readonly schemaSearch: SchemaSearch;
  readonly comparisons: Comparisons;
  readonly statistics: Statistics;
  /** A cache of the list's last rows. Most are asked for again, and each may take megabytes to read. */
  tail: { rows: Row[]; amended: number } = { rows: [], amended: 0 };

  private readonly id: number;
  private name: string | null;
  /** How many of its rows are in a file of the user's. */
  private savedRows: number;

  /** A source with a name is a file of the user's, so none of it is unsaved. */
  constructor(id: number, source: Source, name: string | null, run?: Run) {
    this.run = run;
    this.id = id;
    this.source = source;
    this.name = name;
    this.savedRows = name === null ? 0 : Infinity;
    this.queries = new RowQueries(source.capture);
    this.seen = new SeenValuesIndex(source.capture);
    this.records = new FrameRecords(source.capture);
    this.recordLists = new RecordLists(source.capture, this.records);
    this.schemaSearch = new SchemaSearch(source.capture);
    this.comparisons = new Comparisons(source.capture);
    this.statistics = new Statistics(source.capture);
  }

  status(): CaptureStatus {
    const { id, source, name, savedRows } = this;
    const { index, log, setup, brokers, connections, diagnoser } = source.capture;
    return {
      ...source.status(),
      id,
      name,
      unsaved: index.rows > savedRows && connections.size > 0 && !setup?.options.replay,
      setup,
      optionChanges: source.capture.optionChanges,
      run: this.run?.status(),
      brokers,
      startedAt: index.rows > 0 ? (index.time[0] ?? null) : null,
      spansDays: spansDays(source.capture),
      rows: index.rows,
      frames: index.frames,
      amended: source.capture.amended + source.capture.payloads.revision,
      connections: connections.size,
      openConnections: diagnoser.openCount,
      bytes: log.scanned,
    };
  }

  /** Returns what to call once the user has the file. */
  async write(target: LogTarget): Promise<() => void> {
    const { capture } = this.source;
    await this.source.settled();
    await this.schemaSearch.finish();
    const { rows } = capture.index;
    await saveLog(capture, target);
    return () => {
      this.name = basename(target.path);
      this.savedRows = rows;
    };
  }

  /** Stops the source, and leaves it able to resume if it can. */
  async suspend(): Promise<void> {
    const { source, run } = this;
    await (!run && source instanceof Recording && source.isChangeable ? source.suspend() : this.stop());
  }

  async stop(): Promise<void> {
    await this.run?.stop?.();
    await this.source.stop();
  }

  async close(): Promise<void> {
    await this.run?.stop?.();
    this.queries.close();
    await this.comparisons.closeOther();
    await this.source.close();
  }
}
