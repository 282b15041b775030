// Reads packet captures. `container.ts` cuts a file into packets, and `segment.ts` finds the TCP segment in each.
// `flow-table.ts` sorts segments into *flows*, one for each TCP connection, which `tcp-flow.ts` puts in order. A
// flow has two *ends*, 0 and 1, as it is not known at first which is the client. `flow-reader.ts` finds that out,
// and feeds a flow that is Kafka to an observer. With a key log, `tls-flow.ts` decrypts it on the way.
//
// `exporter.ts` goes the other way. Its *annotations* are packet comments with what masked bytes no longer say,
// and `restored-stream.ts` reads such an export back.
import { type Address, formatAddress } from '../address.ts';
import { fromBase64, NO_BYTES } from '../bytes.ts';
import type { CaptureEvent, EventOf } from '../capture/events.ts';
import type { Recorder } from '../capture/recorder.ts';
import { counted, formatBytes } from '../format.ts';
import { MASK_BYTE } from '../masking/mask.ts';
import { GapTolerantObserver } from '../observer/gap-tolerant-observer.ts';
import type { IdentifySecret } from '../sasl/mechanism.ts';
import { KeyLog } from '../tls/key-log.ts';
import { type Annotation, fromComments } from './annotation.ts';
import { ContainerReader, type Packet } from './container.ts';
import { Decryption } from './decryption.ts';
import { FailedDials } from './failed-dials.ts';
import { type FlowContext, type FlowObserver, FlowReader } from './flow-reader.ts';
import { type FlowStart, FlowTable } from './flow-table.ts';
import { RestoredStream } from './restored-stream.ts';
import { isKnownLink, Segment } from './segment.ts';
import { type FlowSide, otherEnd, type StreamReader, type TcpFlow } from './tcp-flow.ts';
import { TlsFlow } from './tls-flow.ts';

export interface CaptureRecorder extends Recorder {
  event(event: CaptureEvent): void;
}

/** Apache Kafka's usual ports, and those of Amazon MSK. */
const CUSTOMARY_PORTS = { first: 9092, last: 9098 };
/** How long the latest SYN of a dial gets for its answer. */
const SYN_ANSWER_MS = 500;
const URGENT = /^(unknown-link-type|snap-length|undecrypted-.*)$/;

/** Turns a pcap or pcapng, chunk by chunk, into the frames and events of a capture. */
export class PcapImporter implements FlowContext {
  readonly decryption: Decryption;

  private readonly recorder: CaptureRecorder;
  private readonly identify: IdentifySecret;
  private readonly container = new ContainerReader(
    (packet) => this.packet(packet),
    (text) => this.decryption.keys.add()(text),
  );
  private readonly flows = new FlowTable((start) => this.newReader(start));
  private readonly segment = new Segment();
  private readonly brokers = new Set<string>();
  private readonly failedDials = new FailedDials();
  /** Connections that Kaftap exported, by the number that each had then. */
  private readonly restored = new Map<number, RestoredStream>();
  /** The annotation on the packet being read, if it opens an exported connection. */
  private opening: EventOf<'open'> | undefined;
  private exported = false;

  private time = 0;
  private connections = 0;
  private readonly counts = { packets: 0, otherPackets: 0, otherFlows: 0, cutPackets: 0, skippedBytes: 0 };
  private unknownLink: number | undefined;

  constructor(recorder: CaptureRecorder, identify: IdentifySecret, keys = new KeyLog()) {
    this.decryption = new Decryption(keys);
    this.recorder = recorder;
    // A masked secret is all asterisks. It gets no id, or different secrets would seem to be the same.
    this.identify = (secret) => (secret.every((byte) => byte === MASK_BYTE) ? undefined : identify(secret));
  }

  /** Nothing past a damaged record can be read. */
  get stopped(): boolean {
    return this.container.damaged;
  }

  /** Whether the file's own header was whole and sound. */
  get started(): boolean {
    return this.container.offset > 0;
  }

  feed(chunk: Uint8Array): void {
    this.container.feed(chunk);
    this.decryption.retry(this.time);
  }

  /** For live packets: says that all up to `now`, by their own clock, have come. */
  advanceTo(now: number): void {
    this.flows.sweep(now);
    this.decryption.retry(now);
    for (const { start, flow } of this.flows.dialling())
      if (now - flow.lastHeard >= SYN_ANSWER_MS)
        this.failedDials.consider(start, flow, this.isBroker(start.ends[1]));
    this.recordFailedDials(now);
  }

  /** Those of the notices so far that the user can act on while packets still come. */
  warnings(): { code: string; message: string }[] {
    return this.notices(false).flatMap(([code, message]) =>
      message && URGENT.test(code) ? { code, message } : [],
    );
  }

  /**
   * `cutShort` says that the source itself broke off, as a gzip stream can between two packets. Live packets have a
   * time up to which they were watched, and may end anywhere.
   */
  finish(cutShort: boolean, liveUntil?: number): void {
    this.time = Math.max(this.time, liveUntil ?? 0);
    this.flows.finish();
    this.decryption.retry(Infinity);
    this.recordFailedDials(Infinity);
    for (const [code, message] of this.notices(
      cutShort || (liveUntil === undefined && this.container.midRecord),
    )) {
      if (message) this.recorder.event({ type: 'notice', time: this.time, code, message });
    }
    if (!this.exported) this.recorder.event({ type: 'stop', time: this.time });
  }

  isBroker(address: Address): boolean {
    const { port } = address;
    return (
      (port >= CUSTOMARY_PORTS.first && port <= CUSTOMARY_PORTS.last) ||
      this.brokers.has(formatAddress(address))
    );
  }

  openObserver(start: FlowStart, clientEnd: FlowSide, speaks: 'kafka' | 'tls' | 'other'): FlowObserver {
    const { recorder, decryption } = this;
    const broker = start.ends[otherEnd(clientEnd)];
    const admit = (isKafka: boolean): boolean => {
      if (isKafka) this.brokers.add(formatAddress(broker));
      return this.isBroker(broker);
    };
    admit(speaks === 'kafka');
    this.failedDials.reached(broker);
    const connection = this.open(start, clientEnd);
    const newObserver = (target: Recorder): GapTolerantObserver =>
      new GapTolerantObserver({
        connection,
        recorder: target,
        identify: this.identify,
        advertised: this.failedDials.advertised,
        onSkipped: (bytes) => {
          this.counts.skippedBytes += bytes;
        },
      });
    return speaks === 'tls' && decryption.wanted
      ? new TlsFlow({ connection, recorder, decryption, newObserver, admit })
      : newObserver(recorder);
  }

  passOver(start: FlowStart, flow: TcpFlow): void {
    if (this.failedDials.consider(start, flow, this.isBroker(start.ends[1]))) return;
    this.counts.otherFlows++;
    this.counts.otherPackets += flow.packetsFrom(0) + flow.packetsFrom(1);
  }

  private recordFailedDials(now: number): void {
    for (const { start, code, time, advertised } of this.failedDials.take(now)) {
      const connection = this.open(start, 0, advertised?.nodeId);
      const dialled = formatAddress(start.ends[1]);
      const broker = advertised ? formatAddress(advertised) : dialled;
      const message = code === 'ECONNREFUSED' ? 'connection refused' : 'the SYN got no answer';
      this.recorder.event({ type: 'dial-failed', time, connection, broker, dialled, code, message });
    }
  }

  private open({ ends, time }: FlowStart, clientEnd: FlowSide, nodeId: number | null = null): number {
    const connection = ++this.connections;
    const client = formatAddress(ends[clientEnd]);
    const broker = formatAddress(ends[otherEnd(clientEnd)]);
    this.recorder.event({ type: 'open', time, connection, client, broker, nodeId });
    return connection;
  }

  private newReader(start: FlowStart): StreamReader {
    const { opening } = this;
    if (!opening) return new FlowReader(start, this);
    const stream = new RestoredStream(++this.connections, this.recorder);
    this.restored.set(opening.connection, stream);
    this.recorder.event({ ...opening, connection: stream.connection });
    return stream;
  }

  private packet(packet: Packet): void {
    const { counts, segment } = this;
    const annotation = packet.comments && fromComments(packet.comments);
    counts.packets++;
    if (packet.time > this.time) this.time = packet.time;
    this.opening = undefined;
    if (annotation) this.annotate(annotation, packet.time);
    if (segment.read(packet)) {
      if (segment.end - segment.start < segment.length) counts.cutPackets++;
      this.flows.receive(segment);
    } else if (!annotation) {
      counts.otherPackets++;
      if (!isKnownLink(packet.linkType)) this.unknownLink = packet.linkType;
    }
    const stream = annotation?.type === 'frame' ? this.restored.get(annotation.connection) : undefined;
    if (stream) stream.annotation = undefined;
  }

  private annotate(annotation: Annotation, time: number): void {
    this.exported = true;
    if (annotation.type === 'open') {
      this.opening = annotation;
      return;
    }
    if (!('connection' in annotation)) {
      this.recorder.event(annotation);
      return;
    }
    const stream = this.restored.get(annotation.connection);
    if (!stream) return;
    if (annotation.type !== 'frame') this.recorder.event({ ...annotation, connection: stream.connection });
    else if (annotation.bytes === undefined) stream.annotation = annotation;
    else stream.restore(annotation, fromBase64(annotation.bytes) ?? NO_BYTES, time);
  }

  private notices(cutShort: boolean): [string, string | false][] {
    const { container, unknownLink } = this;
    const { packets, otherPackets, otherFlows, cutPackets, skippedBytes } = this.counts;
    const shown = `It is shown up to there, ${counted(packets, 'packet')} in.`;
    const flows = otherFlows > 0 ? `, among them ${counted(otherFlows, 'TCP connection')}` : '';
    const none = this.connections === 0;
    return [
      ['damaged', container.damaged && `The file is damaged at byte ${container.offset}. ${shown}`],
      ['truncated', !container.damaged && cutShort && `The file is truncated. ${shown}`],
      [
        'unknown-link-type',
        unknownLink !== undefined &&
          `Packets of link type ${unknownLink} were skipped. Kaftap reads Ethernet, Linux cooked, loopback and raw IP.`,
      ],
      ['no-kafka', none && `No Kafka traffic was found in ${counted(packets, 'packet')}${flows}.`],
      [
        'snap-length',
        cutPackets > 0 &&
          `The snap length cut ${counted(cutPackets, 'packet')} short, which may hide a fault. Capture with tcpdump -s 0.`,
      ],
      [
        'other-traffic',
        !none && otherPackets > 0 && `Skipped ${counted(otherPackets, 'packet')} of other traffic${flows}.`,
      ],
      [
        'skipped-bytes',
        skippedBytes > 0 &&
          `Packets are missing, so ${formatBytes(skippedBytes)} could not be read as frames and were not kept.`,
      ],
      ...this.decryption.notices(),
    ];
  }
}
