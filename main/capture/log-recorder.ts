import type { CaptureEvent, EventOf } from '../../shared/capture/events.ts';
import type { Frame, Side } from '../../shared/capture/frame.ts';
import type { Recorder, Spool } from '../../shared/capture/recorder.ts';
import { counted, formatBytes } from '../../shared/format.ts';
import {
  DEFAULT_CAPTURE_BYTES,
  MAX_CAPTURE_FRAMES,
  MAX_GATHERED_BYTES,
  MAX_UNWRITTEN_BYTES,
  MIN_RESERVE_BYTES,
} from '../../shared/limits.ts';
import { note } from '../../shared/masking/mask-frame.ts';
import { MemoryBudget } from '../../shared/observer/memory-budget.ts';
import type { LargeFrames } from '../../shared/observer/observer.ts';
import { lapsedNotices } from '../../shared/options/changes.ts';
import { OPTIONS } from '../../shared/options/proxy-options.ts';
import { dropRecords } from '../../shared/records/drop-records.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';
import {
  type Amendment,
  ENTRY_HEADER_BYTES,
  frameEntryBytes,
  jsonBytes,
  newBlock,
  writeEventEntry,
  writeFrameEntry,
} from './format.ts';
import type { LogWriter } from './log-writer.ts';
import { type Entry, MisplacedPasswords } from './misplaced-passwords.ts';
import { Overflow } from './overflow.ts';
import { PieceWriter } from './pieces.ts';
import { Reserve } from './reserve.ts';
import { SecretIds } from './secret-ids.ts';

export interface RecordingLimits {
  maxBytes: number;
  /** Past it, frames are kept without their records. For a source of finite size, such as a pcap. */
  maxRecordBytes: number;
  maxFrames: number;
  maxUnwrittenBytes: number;
  records: boolean;
  /** Those of large responses, which cost the most to keep. No finding reads them. */
  largeFetches: boolean;
}

export const DEFAULT_RECORDING: RecordingLimits = {
  maxBytes: DEFAULT_CAPTURE_BYTES,
  maxRecordBytes: Infinity,
  maxFrames: MAX_CAPTURE_FRAMES,
  maxUnwrittenBytes: MAX_UNWRITTEN_BYTES,
  records: true,
  largeFetches: true,
};

/** Ordinary frames may fill this share of the write queue. The rest is kept for logins, errors and closes. */
const ORDINARY_SHARE = 0.875;
/** The records of large frames give way sooner, at this share or down to half of it. */
const RECORDS_SHARE = 0.75;
/** Logins, errors and closes may pass the size limit by this share of it. */
const RESERVE_SHARE = 0.1;

/** Where entries are appended. */
export type LogSink = Pick<LogWriter, 'block' | 'appended' | 'written' | 'reserve' | 'overwrite'>;

type Limit = 'capture-size-limit' | 'capture-frame-limit' | 'slow-disk';

function limitMessage(limit: Limit, { maxBytes, maxFrames }: RecordingLimits): string {
  const kept = 'only logins, errors and closes are added, and not all that repeat';
  if (limit === 'slow-disk') return 'The disk did not keep up, so some frames were relayed but not recorded.';
  if (limit === 'capture-frame-limit') return `The capture holds ${counted(maxFrames, 'frame')}, so ${kept}.`;
  return `The capture has reached its limit of ${formatBytes(maxBytes)}. Past it, ${kept}. Raise it with ${OPTIONS.maxSize.flag}.`;
}

/** Decides what of the traffic goes into the log. Whatever it leaves out is counted, and never slows traffic. */
export class LogRecorder implements Recorder, LargeFrames {
  frames = 0;
  readonly budget = new MemoryBudget(MAX_GATHERED_BYTES);
  /**
   * Every observer of this capture must number its secrets with this, so that a secret is recognised in a user
   * name.
   */
  readonly identify: IdentifySecret;

  private readonly secrets = new SecretIds();
  private readonly writer: LogSink;
  private limits: RecordingLimits;
  private readonly reserve: Reserve;
  private readonly overflow: Overflow;
  private readonly noticed = new Set<string>();
  private connections = 0;
  private reportedDropped = 0;
  /** The room that large frames which are still arriving will take. Without it, many at once would leave none whole. */
  private promised = 0;
  private openSpools = 0;
  private withoutRecords = 0;
  private readonly passwords: MisplacedPasswords;
  private readonly amendments: Amendment[] = [];

  constructor(writer: LogSink, limits: RecordingLimits) {
    this.writer = writer;
    this.limits = limits;
    const { secrets } = this;
    this.identify = secrets.identify;
    this.passwords = new MisplacedPasswords(secrets, (offset, entry) => this.replace(offset, entry));
    const pastSize = Math.max(MIN_RESERVE_BYTES, limits.maxBytes * RESERVE_SHARE);
    this.reserve = new Reserve(Math.min(pastSize, limits.maxUnwrittenBytes * (1 - ORDINARY_SHARE)));
    const log: Recorder = {
      frame: (frame) => this.appendFrame(frame, this.passwords.entryFor(frame)),
      event: (event) => this.append(event),
    };
    this.overflow = new Overflow(log, this.reserve);
  }

  get dropped(): number {
    return this.overflow.dropped;
  }

  get keepsLargeFetches(): boolean {
    return this.limits.largeFetches;
  }

  /** Numbers a new connection. Every live source of one capture shares this recorder, so no two get the same. */
  nextConnection(): number {
    return ++this.connections;
  }

  /** Ends the capture, once all of its sources have stopped. */
  stop(time: number): void {
    this.reportDropped(time);
    if (this.withoutRecords > 0) {
      const message = `The records of ${counted(this.withoutRecords, 'large frame')} were relayed but not kept.`;
      this.notice('large-records-count', time, message);
    }
    this.event({ type: 'stop', time });
  }

  /** Records a change of the proxy's options, and goes by its `limits` from here on. */
  changeOptions(event: EventOf<'options'>, limits: RecordingLimits): void {
    this.limits = limits;
    for (const code of lapsedNotices(event)) this.noticed.delete(code);
    this.event(event);
  }

  /** The entries that were replaced since the last call, for whoever reads the log while it grows. */
  takeAmendments(): Amendment[] {
    return this.amendments.splice(0);
  }

  /**
   * A frame that `Overflow` holds back gets a temporary id, which is valid only as the `requestId` of its response.
   */
  frame(frame: Frame): number {
    const { writer, limits, overflow } = this;
    if (!limits.records) dropRecords(frame);
    else if (writer.appended >= limits.maxRecordBytes) {
      const size = formatBytes(limits.maxRecordBytes);
      const message = `The capture has reached ${size}, so record contents are no longer kept.`;
      this.notice('capture-size-limit', frame.time, message);
      dropRecords(frame);
    }
    this.passwords.learn(frame);
    const entry = this.passwords.entryFor(frame);
    if (this.isFull(frameEntryBytes(frame, entry.notes), frame.time)) {
      // The frame may be shortened, and would then no longer fit its pieces.
      if (frame.notes?.recordBytes) note(frame, { pieces: undefined, recordBytes: undefined });
      return overflow.frame(frame);
    }
    if (!overflow.used) return this.appendFrame(frame, entry);
    return overflow.resume(frame) ? this.appendFrame(frame, this.passwords.entryFor(frame)) : 0;
  }

  openSpool(from: Side, size: number, time: number): Spool | undefined {
    const { writer, limits } = this;
    const wanted = limits.records && (limits.largeFetches || from === 'client');
    if (!wanted || this.limitPassedBy(0)) return undefined;
    const lose = (why: string, code: string): void => {
      this.withoutRecords++;
      this.notice(code, time, `Some large frames are kept without their records, ${why}.`);
    };
    if (writer.appended + this.promised + size > limits.maxBytes) {
      const limit = formatBytes(limits.maxBytes);
      lose(
        `which would pass the capture's limit of ${limit}. Raise it with ${OPTIONS.maxSize.flag}`,
        'large-records-size',
      );
      return undefined;
    }
    this.promised += size;
    // Later frames give way first, so that a disk that falls behind does not spoil them all.
    const room = (limits.maxUnwrittenBytes * RECORDS_SHARE * (1 + 1 / Math.sqrt(++this.openSpools))) / 2;
    return new PieceWriter(writer, size, {
      admits: (bytes) => {
        const fits = writer.appended - writer.written + bytes <= room;
        if (fits) this.promised -= bytes;
        return fits;
      },
      closed: (unused, lost) => {
        this.promised -= unused;
        this.openSpools--;
        if (lost) lose('as the disk did not keep up', 'large-records-disk');
      },
    });
  }

  event(event: CaptureEvent): void {
    if (event.type === 'stop') {
      this.overflow.stop();
      this.reportDropped(event.time);
    }
    if (event.type === 'close') this.passwords.closed(event.connection);
    if (!('connection' in event)) this.append(event);
    else if (this.isFull(0, event.time)) this.overflow.event(event);
    else if (this.overflow.resume(event)) this.append(event);
  }

  /** Those of these words that a login has carried as its secret. */
  secretsAmong(words: string[]): string[] {
    const { secrets } = this;
    return secrets.count === 0 ? [] : words.filter((word) => secrets.has(secrets.fingerprint(word)));
  }

  /** Records a warning for the user, once per capture. */
  notice(code: string, time: number, message: string): void {
    if (this.noticed.has(code)) return;
    this.noticed.add(code);
    this.append({ type: 'notice', time, code, message });
  }

  /** To be called every second or so while traffic is live. */
  tick(time: number): void {
    const full = this.limitPassedBy(Math.min(this.limits.maxBytes, this.limits.maxUnwrittenBytes) / 2);
    if (!full) this.reserve.refill();
    this.overflow.tick();
    // A count every second would by itself grow a full log without end.
    if (!full || this.dropped >= 2 * this.reportedDropped) this.reportDropped(time);
  }

  /** Writes the count of dropped frames into the log if it has grown. */
  reportDropped(time: number): void {
    if (this.dropped > this.reportedDropped) this.append({ type: 'dropped', time, frames: this.dropped });
    this.reportedDropped = this.dropped;
  }

  private limitPassedBy(bytes: number): Limit | undefined {
    const { writer, limits } = this;
    if (writer.appended + bytes > limits.maxBytes) return 'capture-size-limit';
    if (this.frames >= limits.maxFrames) return 'capture-frame-limit';
    const queued = writer.appended - writer.written + bytes;
    return queued > limits.maxUnwrittenBytes * ORDINARY_SHARE ? 'slow-disk' : undefined;
  }

  /** Records a notice the first time that the log is full. */
  private isFull(bytes: number, time: number): boolean {
    const limit = this.limitPassedBy(bytes);
    if (limit && !this.noticed.has(limit)) this.notice(limit, time, limitMessage(limit, this.limits));
    return limit !== undefined;
  }

  private replace(offset: number, { frame, notes }: Entry): void {
    const block = newBlock(frameEntryBytes(frame, notes));
    writeFrameEntry(block, 0, frame, notes);
    this.writer.overwrite(offset, block.bytes);
    this.amendments.push({ connection: frame.connection, offset, bytes: block.bytes });
  }

  private appendFrame(original: Frame, { frame, notes }: Entry): number {
    const length = frameEntryBytes(frame, notes);
    const at = this.writer.reserve(length);
    writeFrameEntry(this.writer.block, at, frame, notes);
    this.passwords.stored(original, this.writer.appended - length);
    return ++this.frames;
  }

  private append(event: CaptureEvent): void {
    const json = jsonBytes(event);
    const at = this.writer.reserve(ENTRY_HEADER_BYTES + json.length);
    writeEventEntry(this.writer.block, at, json);
  }
}
