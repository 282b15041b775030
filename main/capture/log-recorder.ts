import type { CaptureEvent } from '../../shared/capture/events.ts';
import { dropRecords } from '../../shared/conversation/drop-records.ts';
import type { Frame } from '../../shared/conversation/frame.ts';
import type { Recorder } from '../../shared/conversation/transcriber.ts';
import { counted, formatBytes } from '../../shared/format.ts';
import { DEFAULT_CAPTURE_BYTES, MAX_CAPTURE_FRAMES, MAX_UNWRITTEN_BYTES } from '../../shared/limits.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { FOUND, scanMessage } from '../../shared/protocol/scan.ts';
import { findLayout } from '../../shared/protocol/schemas.ts';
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
import { SecretIds } from './secret-ids.ts';

export interface RecordingLimits {
  maxBytes: number;
  maxFrames: number;
  maxUnwrittenBytes: number;
  records: boolean;
}

export const DEFAULT_RECORDING: RecordingLimits = {
  maxBytes: DEFAULT_CAPTURE_BYTES,
  maxFrames: MAX_CAPTURE_FRAMES,
  maxUnwrittenBytes: MAX_UNWRITTEN_BYTES,
  records: true,
};

/** Ordinary frames may fill this share of the write queue. The rest is kept for logins, errors and closes. */
const ORDINARY_SHARE = 0.875;
const MAX_GAPPED_CONNECTIONS = 100_000;

/** A login, an error, or something that could not be decoded. */
function isEssential({ apiKey, version, direction, notes, bytes }: Frame): boolean {
  if (notes?.sasl || notes?.login || notes?.problem) return true;
  if (apiKey === API.ApiVersions || apiKey === API.SaslHandshake) return true;
  const layout = direction === 'response' && findLayout(apiKey, version, direction);
  return !!layout && (scanMessage(bytes, layout) & FOUND.error) !== 0;
}

/** Decides what of the traffic goes into the log. Whatever it leaves out is counted, and never slows traffic. */
export class LogRecorder implements Recorder {
  frames = 0;
  dropped = 0;
  /** What every conversation of this capture must number its secrets with, so that they are known among names. */
  readonly identify: IdentifySecret;

  private readonly writer: LogWriter;
  private readonly limits: RecordingLimits;
  private readonly noticed = new Set<string>();
  /** Connections that have lost something, and whether the log says so yet. */
  private readonly gaps = new Map<number, boolean>();
  private reportedDropped = 0;
  private readonly passwords: MisplacedPasswords;
  private readonly amendments: Amendment[] = [];

  constructor(writer: LogWriter, limits: RecordingLimits) {
    this.writer = writer;
    this.limits = limits;
    const secrets = new SecretIds();
    this.identify = secrets.identify;
    this.passwords = new MisplacedPasswords(secrets, (offset, entry) => this.replace(offset, entry));
  }

  /** The entries that were replaced since the last call, for whoever reads the log while it grows. */
  takeAmendments(): Amendment[] {
    return this.amendments.splice(0);
  }

  frame(frame: Frame): number {
    const { writer, limits } = this;
    const full = writer.appended >= limits.maxBytes;
    if (full || !limits.records) dropRecords(frame);
    if (full && limits.records) {
      const size = formatBytes(limits.maxBytes);
      this.notice(
        'capture-size-limit',
        frame.time,
        `The capture has reached ${size}, so record contents are no longer kept. Raise it with --max-size.`,
      );
    }
    const { frame: masked, notes } = this.passwords.entryFor(frame);
    const length = frameEntryBytes(frame, notes);
    const queued = writer.appended - writer.written + length;
    const crowded = this.frames >= limits.maxFrames || queued > limits.maxUnwrittenBytes * ORDINARY_SHARE;
    if (crowded && (queued > limits.maxUnwrittenBytes || !isEssential(frame))) return this.drop(frame);
    if (this.gaps.size > 0) this.markGap(frame.connection, frame.time);
    const at = writer.reserve(length);
    writeFrameEntry(writer.block, at, masked, notes);
    this.passwords.stored(frame, writer.appended - length);
    return ++this.frames;
  }

  event(event: CaptureEvent): void {
    if ('connection' in event) this.markGap(event.connection, event.time);
    if (event.type === 'close') {
      this.gaps.delete(event.connection);
      this.passwords.closed(event.connection);
    }
    this.append(event);
  }

  /** Tells the user something, once per capture. */
  notice(code: string, time: number, message: string): void {
    if (!this.noticed.has(code) && this.append({ type: 'notice', time, code, message }))
      this.noticed.add(code);
  }

  /** Writes the count of dropped frames into the log if it has grown. */
  reportDropped(time: number): void {
    const frames = this.dropped;
    if (frames > this.reportedDropped && this.append({ type: 'dropped', time, frames }))
      this.reportedDropped = frames;
  }

  private replace(offset: number, { frame, notes }: Entry): void {
    const block = newBlock(frameEntryBytes(frame, notes));
    writeFrameEntry(block, 0, frame, notes);
    this.writer.overwrite(offset, block.bytes);
    this.amendments.push({ connection: frame.connection, offset, bytes: block.bytes });
  }

  private drop({ connection, time }: Frame): number {
    const { maxFrames } = this.limits;
    this.dropped++;
    if (!this.gaps.has(connection) && this.gaps.size < MAX_GAPPED_CONNECTIONS)
      this.gaps.set(connection, false);
    this.markGap(connection, time);
    if (this.frames >= maxFrames) {
      this.notice(
        'capture-frame-limit',
        time,
        `The capture holds ${counted(maxFrames, 'frame')}, so only logins, errors and closes are added.`,
      );
    } else {
      this.notice(
        'slow-disk',
        time,
        'The disk did not keep up, so some frames were relayed but not recorded.',
      );
    }
    return 0;
  }

  private markGap(connection: number, time: number): void {
    if (this.gaps.get(connection) !== false) return;
    const reason = 'some frames from here on were relayed but not recorded';
    this.gaps.set(connection, this.append({ type: 'gap', time, connection, reason }));
  }

  private append(event: CaptureEvent): boolean {
    const { writer } = this;
    if (writer.appended - writer.written > this.limits.maxUnwrittenBytes) return false;
    const json = jsonBytes(event);
    const at = writer.reserve(ENTRY_HEADER_BYTES + json.length);
    writeEventEntry(writer.block, at, json);
    return true;
  }
}
