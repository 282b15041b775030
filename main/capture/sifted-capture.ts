// Reads packets for one filter, as `kaftap show` does. Frames are indexed as they arrive, without passing through a
// log, and only those that may match are kept. Nothing is printed until the end, because a later frame can mask an
// earlier one, name its topic, or make its error routine.
import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CaptureEvent } from '../../shared/capture/events.ts';
import { type Frame, type RecordedFrame, withId } from '../../shared/capture/frame.ts';
import type { OfferedFrame } from '../../shared/capture/recorder.ts';
import type { AnalyserName } from '../../shared/diagnosis/analysers/all.ts';
import type { RowTest, Term } from '../../shared/filter/source.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';
import type { BufferedLog } from './buffered-log.ts';
import { Bypass } from './bypass.ts';
import { Capture } from './capture.ts';
import { EarlySource } from './early-source.ts';
import { analysersForRows } from './fetch-sessions.ts';
import { entryLength } from './format.ts';
import { DEFAULT_RECORDING, LogRecorder } from './log-recorder.ts';
import { NOT_KEPT } from './row-index.ts';
import { SessionWatch } from './session-watch.ts';

const LIMITS = {
  ...DEFAULT_RECORDING,
  maxBytes: Infinity,
  maxRecordBytes: DEFAULT_RECORDING.maxBytes,
  maxUnwrittenBytes: Infinity,
};

/** A capture in which the newest frame can be read before it is in the log. */
class ArrivingCapture extends Capture {
  arriving: RecordedFrame | undefined;

  override frameAt(row: number): RecordedFrame | undefined {
    return (row === this.index.rows - 1 && this.arriving) || super.frameAt(row);
  }
}

/** Most responses leave out their group or topic, which is then taken from the request. Produce and Fetch do not. */
function isReadWithItsResponse({ direction, apiKey }: Frame): boolean {
  return direction === 'request' && apiKey !== API.Produce && apiKey !== API.Fetch;
}

/** Takes the place of a `ScratchCapture`, and is its own recorder. Its capture answers only for the given filter. */
export class SiftedCapture {
  readonly recorder = this;
  readonly sieve = this;
  readonly capture: ArrivingCapture;
  readonly identify: IdentifySecret;

  private readonly log: BufferedLog;
  private readonly keeper: LogRecorder;
  private readonly bypass: Bypass;
  private readonly source: EarlySource;
  private readonly passes: RowTest;
  /** Those that follow Fetch sessions, if the filter lets a Fetch pass. */
  private readonly analysers: AnalyserName[];
  private readonly sessions: SessionWatch;

  /** `rereading` is for the second try, after `mustReread`. */
  constructor(filter: Term, log: BufferedLog, rereading = false) {
    this.log = log;
    this.keeper = new LogRecorder(log, LIMITS);
    this.identify = this.keeper.identify;
    this.capture = new ArrivingCapture(log, { analysers: [] });
    this.analysers = analysersForRows(filter);
    this.sessions = new SessionWatch(rereading ? undefined : filter.topics, this.capture.topics);
    this.bypass = new Bypass(this.capture, filter);
    this.source = new EarlySource(this.capture);
    this.passes = filter.bind(this.source);
  }

  /** The capture is of no use, as it has passed over the start of a Fetch session that matters. */
  get mustReread(): boolean {
    return this.sessions.tooLate;
  }

  passOver(frame: OfferedFrame): number {
    const { direction, bytes, request } = frame;
    const mayOpenSession = request.apiKey === API.Fetch && direction === 'request' && this.watchesSessions;
    if (mayOpenSession && this.sessions.isOpenedBy(bytes, request.version)) return 0;
    return this.keeper.frames < LIMITS.maxFrames && this.bypass.take(frame) ? ++this.keeper.frames : 0;
  }

  frame(frame: Frame): number {
    const { capture, keeper, log } = this;
    if (frame.apiKey === API.Fetch && this.watchesSessions) this.watch(frame);
    // The recorder may mask a frame that has notes, and past its limits it may shorten or drop any.
    if (frame.notes || keeper.frames >= LIMITS.maxFrames || log.appended >= LIMITS.maxRecordBytes) {
      const id = keeper.frame(frame);
      this.indexAppended();
      return id;
    }
    const row = capture.index.rows;
    const mayPass = this.indexAndTest(withId(frame, keeper.frames + 1));
    if (!this.source.unsure) capture.index.rule(row, mayPass);
    if (!mayPass && !isReadWithItsResponse(frame)) return ++keeper.frames;
    const offset = log.appended;
    const id = keeper.frame(frame);
    capture.index.offset[row] = offset;
    log.scanned = log.appended;
    if (frame.apiKey === API.Heartbeat && frame.direction === 'request')
      this.bypass.keptHeartbeat(frame, offset);
    return id;
  }

  event(event: CaptureEvent): void {
    this.keeper.event(event);
    this.indexAppended();
  }

  /** Gives timers their turn, such as the one that shows progress. */
  keepUp(): Promise<void> {
    return nextTurn();
  }

  async catchUp(): Promise<void> {}

  async close(): Promise<void> {
    this.log.close();
  }

  private get watchesSessions(): boolean {
    return this.analysers.length > 0 && !this.bypass.followsSessions;
  }

  /** Returns whether the frame may pass the filter. */
  private indexAndTest(frame: RecordedFrame): boolean {
    const { capture, source } = this;
    capture.arriving = frame;
    capture.addFrame(frame, NOT_KEPT);
    source.unsure = false;
    const mayPass = this.passes(capture.index.rows - 1) || source.unsure;
    capture.arriving = undefined;
    return mayPass;
  }

  private watch(frame: Frame): void {
    this.sessions.see(frame);
    if (!this.sessions.needed) return;
    this.bypass.followsSessions = true;
    this.capture.diagnoser.runOnly(this.analysers);
  }

  private indexAppended(): void {
    const { capture, log } = this;
    capture.amend(this.keeper.takeAmendments());
    while (log.scanned < log.appended) {
      const { block, at } = log.entryAt(log.scanned);
      capture.addEntry(block, at, log.scanned);
      log.scanned += entryLength(block, at);
    }
  }
}
