import { ContainerReader } from '../../shared/pcap/container.ts';
import type { KeyLog } from '../../shared/tls/key-log.ts';

/** The pace is judged over this long. */
const WINDOW_MS = 1000;
/** tcpdump may keep packets this long before it writes them. */
const LAG_MS = 1000;
/** A file that is copied into a pipe comes faster than this in a window. */
const TRICKLE_BYTES = 2 * 1024 * 1024;
/** A faster pipe must keep pace with the clock for this many in a row, as a file may do so once by chance. */
const PACED_WINDOWS = 3;
const [CR, LF] = [0x0d, 0x0a];

/**
 * Tells from a pipe's bytes, and from when they come, whether it is *live* or only holds a file, and what time it is
 * where the packets are captured. That machine's clock may differ from this one's, so the two are never compared.
 */
export class PipeWatch {
  /** The packets come as they happen. Once set, it stays. */
  live = false;

  private latest = 0;
  private silentMs = 0;
  private window: { ms: number; listenedMs: number; bytes: number; from?: number } = {
    ms: 0,
    listenedMs: 0,
    bytes: 0,
  };
  private pacedWindows = 0;
  private lineEnds: 'none' | 'crlf' | 'bare' = 'none';
  private lastByte: number | undefined;
  private readonly container: ContainerReader;

  /** `keys` gets those that a pcapng embeds, ahead of the packets that wait to be read. */
  constructor(keys: KeyLog) {
    this.container = new ContainerReader(
      ({ time }) => {
        this.window.from ??= time;
        this.latest = Math.max(this.latest, time);
      },
      (text) => keys.add()(text),
    );
  }

  /** Whether only a part of the latest packet has come. */
  get midPacket(): boolean {
    return this.container.midRecord;
  }

  /**
   * By the packets' clock, the time up to which all have come. It is 0 before the first. A pause inside a packet
   * is a stall on the way here, as on a slow link or in a tcpdump without `-U`, and says nothing of the network.
   */
  get now(): number {
    const quietMs = this.live && !this.midPacket ? Math.max(0, this.silentMs - LAG_MS) : 0;
    return this.latest && this.latest + quietMs;
  }

  /** Whether a terminal has put CR before every LF, and so moved the bounds of the packets. */
  isMangled(ended: boolean): boolean {
    const { damaged, midRecord } = this.container;
    return this.lineEnds === 'crlf' && (damaged || (midRecord && (ended || this.silentMs > 3 * LAG_MS)));
  }

  receive(chunk: Uint8Array): void {
    this.silentMs = 0;
    this.window.bytes += chunk.length;
    this.container.feed(chunk);
    for (let at = chunk.indexOf(LF); at >= 0 && this.lineEnds !== 'bare'; at = chunk.indexOf(LF, at + 1))
      this.lineEnds = (chunk[at - 1] ?? this.lastByte) === CR ? 'crlf' : 'bare';
    this.lastByte = chunk.at(-1);
  }

  /** Says that `ms` have passed, and for how many of them the pipe was surely being listened to. */
  pass(ms: number, listenedMs: number): void {
    const { window, latest } = this;
    this.silentMs += listenedMs;
    window.ms += ms;
    window.listenedMs += listenedMs;
    if (window.ms < WINDOW_MS) return;
    const advance = latest - (window.from ?? latest);
    const trickles = window.bytes < TRICKLE_BYTES && window.listenedMs > window.ms / 2;
    this.pacedWindows = Math.abs(advance - window.ms) < window.ms / 10 ? this.pacedWindows + 1 : 0;
    this.live ||= this.pacedWindows >= PACED_WINDOWS || (trickles && advance < window.ms + 2 * LAG_MS);
    this.window = { ms: 0, listenedMs: 0, bytes: 0, from: latest || undefined };
  }
}
