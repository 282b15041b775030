// Handles traffic once the log is full, when only logins, errors and closes are still written. Whether a frame
// matters shows only later, when the broker answers or closes. So each connection's *opening* (all that comes
// before the first response after its login) and its latest requests are held in memory until then. The `Reserve`
// decides what is written. A connection is either absent from the log, or has a gap event wherever something is
// missing, so a frame that was left out is never mistaken for a peer's silence.
import { hostOf } from '../../shared/address.ts';
import { copyOf } from '../../shared/bytes.ts';
import { decodeFrame } from '../../shared/capture/decode.ts';
import type { CloseEvent, ConnectionEvent } from '../../shared/capture/events.ts';
import { type Frame, LABEL } from '../../shared/capture/frame.ts';
import type { Recorder } from '../../shared/capture/recorder.ts';
import { MAX_OVERFLOW_BYTES } from '../../shared/limits.ts';
import { API, isLoginApi } from '../../shared/protocol/api-keys.ts';
import { FOUND, scanMessage } from '../../shared/protocol/scan.ts';
import { findLayout } from '../../shared/protocol/schemas.ts';
import { asText } from '../../shared/protocol/value.ts';
import { dropRecords } from '../../shared/records/drop-records.ts';
import { frameEntryBytes, jsonBytes } from './format.ts';
import { describeSteps, type Reserve, type Traits } from './reserve.ts';
import { shorten } from './shorten-frame.ts';

/** A held frame has no id yet, so its answer refers to it by a number from here on. */
const FIRST_HELD_ID = 2 ** 31;
/** The most frames and events held for a connection's opening, for a login, and for its unanswered requests. */
const MAX_STEPS = 32;
/** A larger frame is shortened before it is written. */
const MAX_WHOLE_BYTES = 8 * 1024;
/** Most requests are never written, so up to this size they wait as they are. */
const MAX_HELD_REQUEST_BYTES = 256 * 1024;
/** Frames may follow a half-close, so this many closed connections are remembered. */
const RECENTLY_CLOSED = 1024;
const MAX_WORKING_CLIENTS = 1024;
/**
 * An opening that is unfinished after this many ticks is offered to the reserve, as a missing response is a finding
 * too.
 */
const WAITING_TICKS = 2;
const GAP_REASON = 'some frames from here on were relayed but not recorded';

interface HeldFrame extends Frame {
  heldId: number;
}

type Step = HeldFrame | ConnectionEvent;

class Connection {
  /** Until a request other than a login's is answered. */
  opening: boolean;
  /** `absent` until its opening is written, and `abandoned` if it closed before that. */
  state: 'absent' | 'logged' | 'abandoned';
  /**
   * How many frames may still be written without asking the reserve, to finish an opening or a login that is partly
   * in the log.
   */
  allowance = MAX_STEPS;
  ticks = 0;
  /** Held: the opening of an absent connection, a later login, and unanswered requests. */
  start: Step[] = [];
  login: HeldFrame[] = [];
  requests: HeldFrame[] = [];
  /** When frames were first lost since the last one that was written. */
  lostAt: number | undefined;
  readonly traits: Traits = {};
  /** The ids in the log of requests that were held. */
  readonly ids = new Map<number, number>();
  readonly id: number;

  constructor(id: number, isNew: boolean) {
    this.id = id;
    this.opening = isNew;
    this.state = isNew ? 'absent' : 'logged';
  }
}

function isFrame(step: Step): step is HeldFrame {
  return 'heldId' in step;
}

function isFailure({ apiKey, version, direction, notes, bytes }: Frame): boolean {
  if (notes?.problem || notes?.login === 'refused') return true;
  const layout = direction === 'response' && findLayout(apiKey, version, direction);
  return !!layout && (scanMessage(bytes, layout) & FOUND.error) !== 0;
}

/** Rules read logins and version ranges whole. */
function shortenIfLarge(frame: Frame, limit: number): void {
  const whole = isLoginApi(frame.apiKey) || frame.apiKey === API.ApiVersions;
  if (!whole && frame.bytes.length > limit) shorten(frame);
}

function writtenBytes(step: Step): number {
  return isFrame(step) ? frameEntryBytes(step, step.notes && jsonBytes(step.notes)) : jsonBytes(step).length;
}

export class Overflow {
  dropped = 0;

  private readonly log: Recorder;
  private readonly reserve: Reserve;
  private readonly open = new Map<number, Connection>();
  private readonly closed = new Map<number, Connection>();
  /** Clients with a working connection that the log lacks. */
  private readonly working = new Set<string | undefined>();
  private readonly heldSizes = new WeakMap<HeldFrame, number>();
  private heldBytes = 0;
  private heldCount = 0;

  constructor(log: Recorder, reserve: Reserve) {
    this.log = log;
    this.reserve = reserve;
  }

  /** Whether any connection has ever overflowed. */
  get used(): boolean {
    return this.open.size + this.closed.size > 0;
  }

  /** Returns the id by which an answer may refer to the frame. */
  frame(frame: Frame): number {
    const connection = this.find(frame.connection) ?? this.begin(frame.connection, false);
    const { apiKey, direction, notes } = frame;
    const failed = isFailure(frame);
    const login = isLoginApi(apiKey) || apiKey === API.ApiVersions;
    const ordinaryAnswer = direction === 'response' && !login && !failed && !connection.opening;
    if (ordinaryAnswer || connection.state === 'abandoned') {
      this.lose(connection, [...this.answered(connection, frame), frame]);
      return 0;
    }
    const held = this.hold(connection, frame);
    if (apiKey === API.SaslHandshake && direction === 'request' && frame.labels & LABEL.reauth)
      connection.allowance = 0;
    if (connection.opening) {
      const served = direction === 'response' && !login;
      connection.opening = !served && --connection.allowance > 0;
      if (connection.state === 'logged') this.writeIfRoom(connection, held);
      else this.continueOpening(connection, held, failed);
    } else if (login && connection.state === 'logged' && connection.allowance > 0) {
      connection.allowance--;
      this.writeIfRoom(connection, held);
    } else if (isLoginApi(apiKey)) {
      const settled = connection.login.push(held) >= MAX_STEPS || failed || notes?.login;
      if (settled && this.offerOrLose(connection, connection.login.splice(0), failed) && failed)
        connection.allowance = MAX_STEPS;
    } else if (direction === 'request' && !failed) {
      if (connection.requests.push(held) > MAX_STEPS) this.lose(connection, connection.requests.splice(0, 1));
    } else {
      this.offerOrLose(connection, [...this.answered(connection, frame), held], failed);
    }
    if (this.heldBytes > MAX_OVERFLOW_BYTES) this.shed();
    return held.heldId;
  }

  event(event: ConnectionEvent): void {
    const connection = this.find(event.connection) ?? this.begin(event.connection, event.type === 'open');
    if (event.type === 'open')
      Object.assign(connection.traits, { host: hostOf(event.client), broker: event.broker });
    if (event.type === 'close') this.close(connection, event);
    else if (connection.state === 'logged') this.log.event(event);
    else if (connection.start.length < 2 * MAX_STEPS) connection.start.push(event);
  }

  /** The log has room for this entry, so all that was held before it is written. False if it must be left out. */
  resume(entry: Frame | ConnectionEvent): boolean {
    const connection = this.find(entry.connection);
    if (!connection) return true;
    if (connection.state === 'abandoned') {
      if (!('type' in entry)) this.dropped++;
      return false;
    }
    this.write(connection, this.takeLatest(connection));
    if (!('type' in entry)) {
      entry.requestId = this.idInLog(connection, entry.requestId);
      connection.lostAt = undefined;
    } else if (entry.type === 'close') this.retire(connection);
    return true;
  }

  /** To be called every second or so. */
  tick(): void {
    for (const connection of this.open.values())
      if (connection.opening && connection.state === 'absent' && ++connection.ticks === WAITING_TICKS)
        this.offer(connection, [], true);
  }

  /** Counts what is still held as dropped. */
  stop(): void {
    for (const connection of [...this.open.values(), ...this.closed.values()]) this.letGo(connection);
  }

  private find(id: number): Connection | undefined {
    return this.open.get(id) ?? this.closed.get(id);
  }

  private begin(id: number, isNew: boolean): Connection {
    const connection = new Connection(id, isNew);
    this.open.set(id, connection);
    return connection;
  }

  private hold({ traits }: Connection, frame: Frame): HeldFrame {
    const held = { ...frame, heldId: FIRST_HELD_ID + (this.heldCount++ % FIRST_HELD_ID) };
    const request = frame.direction === 'request';
    dropRecords(held);
    shortenIfLarge(held, request ? MAX_HELD_REQUEST_BYTES : MAX_WHOLE_BYTES);
    held.bytes = copyOf(held.bytes);
    held.forwarded &&= copyOf(held.forwarded);
    // An object costs memory too, however few its bytes.
    const size = 512 + held.bytes.length + (held.forwarded?.length ?? 0);
    this.heldSizes.set(held, size);
    this.heldBytes += size;
    if (request) traits.client ??= asText(decodeFrame(held).header.ClientId) ?? '';
    const { user, secretId } = frame.notes?.sasl ?? {};
    if (user !== undefined) traits.user = user;
    if (secretId !== undefined) traits.secret = String(secretId);
    return held;
  }

  private release(frame: HeldFrame): void {
    this.heldBytes -= this.heldSizes.get(frame) ?? 0;
  }

  /** Takes out the request that a response answers. Those before it will get no answer. */
  private answered(connection: Connection, { requestId }: Frame): HeldFrame[] {
    const place = connection.requests.findIndex(({ heldId }) => heldId === requestId);
    if (place < 0) return [];
    this.lose(connection, connection.requests.splice(0, place));
    return connection.requests.splice(0, 1);
  }

  private takeLatest(connection: Connection): HeldFrame[] {
    const latest = [...connection.login.splice(0), ...connection.requests.splice(0)];
    return latest.sort((one, other) => one.heldId - other.heldId);
  }

  private continueOpening(connection: Connection, held: HeldFrame, failed: boolean): void {
    connection.start.push(held);
    // Clients ask for too new an ApiVersions as a matter of course.
    if (connection.opening && (!failed || held.apiKey === API.ApiVersions)) return;
    if (this.offer(connection, [], failed) || connection.opening) return;
    if (this.working.size < MAX_WORKING_CLIENTS) this.working.add(connection.traits.client);
  }

  private close(connection: Connection, event: CloseEvent): void {
    const latest = this.takeLatest(connection);
    // A client that abandons a login is at fault only if it has no working connection. The log may lack that
    // connection, so a gap is marked here to prevent a false finding.
    const spare = event.by === 'client' && connection.opening && this.working.has(connection.traits.client);
    if (spare && connection.state === 'absent') connection.lostAt ??= event.time;
    const failed = connection.opening || event.by === 'broker';
    const whole = connection.state === 'logged' && latest.length === 0;
    if (whole || !this.offer(connection, [...latest, event], failed)) {
      this.lose(connection, latest);
      if (connection.state === 'logged') this.log.event(event);
    }
    if (connection.state === 'absent') {
      this.letGo(connection);
      connection.state = 'abandoned';
    }
    this.retire(connection);
  }

  private retire(connection: Connection): void {
    this.open.delete(connection.id);
    this.closed.set(connection.id, connection);
    const [oldest] = this.closed.values();
    if (!oldest || this.closed.size <= RECENTLY_CLOSED) return;
    this.letGo(oldest);
    this.closed.delete(oldest.id);
  }

  /** Writes the steps, after the connection's opening if the log lacks that, or else returns false. */
  private offer(connection: Connection, steps: Step[], failed: boolean): boolean {
    const all = [...connection.start, ...steps];
    for (const step of all.filter(isFrame)) shortenIfLarge(step, MAX_WHOLE_BYTES);
    const { kind, traits } = describeSteps(connection.opening || steps.length === 0 ? all : steps);
    const bytes = all.reduce((sum, step) => sum + writtenBytes(step), 0);
    if (!this.reserve.admit({ kind, traits: { ...connection.traits, ...traits }, failed, bytes }))
      return false;
    this.write(connection, steps);
    return true;
  }

  private offerOrLose(connection: Connection, frames: HeldFrame[], failed: boolean): boolean {
    const written = this.offer(connection, frames, failed);
    if (!written) this.lose(connection, frames);
    return written;
  }

  private writeIfRoom(connection: Connection, frame: HeldFrame): void {
    shortenIfLarge(frame, MAX_WHOLE_BYTES);
    if (this.reserve.take(writtenBytes(frame))) this.write(connection, [frame]);
    else this.lose(connection, [frame]);
  }

  private write(connection: Connection, steps: Step[]): void {
    if (connection.state === 'absent') {
      const { lostAt } = connection;
      connection.state = 'logged';
      this.write(connection, connection.start.splice(0));
      connection.lostAt = undefined;
      if (lostAt !== undefined) this.markGap(connection, lostAt);
    }
    for (const step of steps) {
      if (!isFrame(step)) {
        this.log.event(step);
        continue;
      }
      const { ids } = connection;
      this.release(step);
      const id = this.log.frame({ ...step, requestId: this.idInLog(connection, step.requestId) });
      connection.lostAt = undefined;
      if (step.direction === 'request') ids.set(step.heldId, id);
      const [oldest = 0] = ids.keys();
      if (ids.size > 2 * MAX_STEPS) ids.delete(oldest);
    }
  }

  private idInLog({ ids }: Connection, id: number): number {
    return id < FIRST_HELD_ID ? id : (ids.get(id) ?? 0);
  }

  private lose(connection: Connection, frames: (Frame | HeldFrame)[]): void {
    for (const frame of frames) {
      if ('heldId' in frame) this.release(frame);
      this.dropped++;
      this.markGap(connection, frame.time);
    }
  }

  private markGap(connection: Connection, time: number): void {
    if (connection.lostAt !== undefined) return;
    connection.lostAt = time;
    if (connection.state === 'logged')
      this.log.event({ type: 'gap', time, connection: connection.id, reason: GAP_REASON });
  }

  private letGo(connection: Connection): void {
    const frames = [...connection.start.filter(isFrame), ...this.takeLatest(connection)];
    connection.start = connection.start.filter((step) => !isFrame(step));
    if (frames.length > 0) connection.opening = false;
    this.lose(connection, frames);
  }

  /**
   * Frees memory by dropping what is held for the oldest connections. Their later errors are still written, after a
   * gap.
   */
  private shed(): void {
    for (const connection of [...this.closed.values(), ...this.open.values()])
      if (this.heldBytes > MAX_OVERFLOW_BYTES / 2) this.letGo(connection);
  }
}
