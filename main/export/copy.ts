import type { CaptureEvent } from '../../shared/capture/events.ts';
import type { RecordedFrame } from '../../shared/capture/frame.ts';
import type { CaptureRecorder } from '../../shared/pcap/importer.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from '../capture/capture.ts';
import { ScratchCapture } from '../capture/scratch-capture.ts';
import { isExportNotice, type Redactor } from './redactor.ts';
import type { Entry, RowSelection } from './selection.ts';

export interface ExportContext {
  signal: AbortSignal;
  /** The folder for temporary logs. The default is the system's. */
  scratch?: string;
}

export interface CopyOptions extends ExportContext {
  redactor: Redactor;
  /** Copies the whole capture, so that its rows keep their numbers. */
  everything?: boolean;
  maxFrames?: number;
}

/** Passes entries on, and marks where frames were left out, so that their absence causes no finding. */
class Copier {
  frames = 0;
  stopped = false;

  private readonly recorder: CaptureRecorder;
  private readonly redactor: Redactor;
  private readonly newIds: Uint32Array;
  /** Connections that have a gap, and whether a frame was copied since their last. */
  private readonly gaps = new Map<number, boolean>();

  constructor(recorder: CaptureRecorder, redactor: Redactor, rows: number) {
    this.recorder = recorder;
    this.redactor = redactor;
    this.newIds = new Uint32Array(rows + 1);
  }

  copy(entry: Entry): void {
    const { recorder, redactor, newIds, gaps } = this;
    if ('type' in entry) {
      if (entry.type === 'notice' && isExportNotice(entry)) return;
      if (entry.type === 'schema' && !redactor.records) return;
      if (entry.type === 'close' && gaps.get(entry.connection)) this.gap(entry.connection, entry.time);
      if (entry.type === 'stop') this.markOpenGaps(entry.time);
      if (entry.type === 'stop' || entry.type === 'options') this.stopped = entry.type === 'stop';
      recorder.event(redactor.event(entry));
      return;
    }
    const frame = { ...entry, requestId: newIds[entry.requestId] ?? 0 };
    newIds[entry.id] = recorder.frame(redactor.frame(frame));
    this.frames++;
    if (gaps.has(entry.connection)) gaps.set(entry.connection, true);
  }

  /**
   * Marks a gap for the first frame left out, for those in a login, and once at the end. One for each frame would
   * flood the list.
   */
  leaveOut({ connection, time, apiKey }: RecordedFrame): void {
    const login = apiKey === API.SaslHandshake || apiKey === API.SaslAuthenticate;
    if (!this.gaps.has(connection) || (login && this.gaps.get(connection))) this.gap(connection, time);
  }

  private markOpenGaps(time: number): void {
    for (const [connection, copiedSince] of this.gaps) if (copiedSince) this.gap(connection, time);
  }

  private gap(connection: number, time: number): void {
    const event: CaptureEvent = {
      type: 'gap',
      time,
      connection,
      reason: 'a filter left frames out of this export',
    };
    this.recorder.event(event);
    this.gaps.set(connection, false);
  }
}

export async function copySelection(
  selection: RowSelection,
  recorder: CaptureRecorder,
  { signal, redactor, everything = false, maxFrames = Infinity }: CopyOptions,
  between?: () => Promise<void>,
): Promise<void> {
  const copier = new Copier(recorder, redactor, selection.taken.length);
  const { now } = selection.capture.diagnoser.captureFacts;
  const visit = (entry: Entry, taken: boolean): boolean => {
    if (taken || everything) copier.copy(entry);
    else if (!('type' in entry) && selection.connections.has(entry.connection)) copier.leaveOut(entry);
    return copier.frames < maxFrames;
  };
  await selection.walk(signal, visit, between);
  for (const schema of selection.capture.schemas.unlogged(now)) copier.copy(schema);
  // How long a request has gone unanswered depends on when a live capture was cut off.
  if (!copier.stopped) copier.copy({ type: 'stop', time: now });
  for (const notice of redactor.notices()) recorder.event({ type: 'notice', time: now, ...notice });
}

/** Calls `use` with a temporary capture that holds the copy, and closes it afterwards. */
export async function withCopy<Result>(
  selection: RowSelection,
  options: CopyOptions,
  use: (copy: Capture) => Result | Promise<Result>,
): Promise<Result> {
  const scratch = new ScratchCapture({ scratch: options.scratch, changed: () => {} }, Infinity);
  try {
    await copySelection(selection, scratch.recorder, options, () => scratch.keepUp());
    await scratch.catchUp();
    return await use(scratch.capture);
  } finally {
    await scratch.close();
  }
}
