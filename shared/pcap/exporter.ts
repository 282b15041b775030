import { hostOf, portOf } from '../address.ts';
import { NO_BYTES, toBase64Url } from '../bytes.ts';
import type { CaptureEvent, CloseEvent, EventOf } from '../capture/events.ts';
import { type Frame, LABEL, labelNames, type Side, senderOf } from '../capture/frame.ts';
import { parseIp } from '../ip-address.ts';
import { MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import { frameSizeAt } from '../observer/recognise.ts';
import { type FrameAnnotation, toComments } from './annotation.ts';
import type { CaptureRecorder } from './importer.ts';
import { commentPacket, type Endpoint, MAX_SEGMENT_BYTES, pcapngHeader, tcpPacket } from './pcapng-writer.ts';
import { TCP } from './segment.ts';

interface Flow extends Record<Side, Endpoint> {
  established: boolean;
  /** The ends that can send no more. */
  silent: Side[];
}

const DEFAULT_PORT = 9092;

function tcpPortOf(address: string): number {
  return portOf(address) & 0xffff || DEFAULT_PORT;
}

/** Whether the frame needs no annotation: its bytes and those of its request are enough to restore it. */
function speaksForItself({ labels, notes, size, bytes, direction, requestId }: Frame): boolean {
  return labels === 0 && !notes && size === bytes.length && (direction === 'request' || requestId !== 0);
}

function annotationOf(frame: Frame): FrameAnnotation {
  const { connection, direction, apiKey, version, correlationId, size, notes, forwarded } = frame;
  return {
    type: 'frame',
    connection,
    direction,
    apiKey,
    version,
    correlationId,
    size,
    labels: labelNames(frame.labels),
    notes,
    forwarded: forwarded && forwarded.length <= MAX_LOGIN_FRAME_BYTES ? toBase64Url(forwarded) : undefined,
  };
}

/** Writes a capture as a pcapng in which each connection is one clean TCP stream from client to broker. */
export class PcapngExporter implements CaptureRecorder {
  private frames = 0;
  private readonly flows = new Map<number, Flow>();
  private readonly standIns = new Map<string, Uint8Array>();
  private readonly usedEnds = new Set<string>();
  private readonly write: (bytes: Uint8Array) => void;

  constructor(write: (bytes: Uint8Array) => void) {
    this.write = write;
    write(pcapngHeader());
  }

  frame(frame: Frame): number {
    const { bytes, time } = frame;
    const flow = this.flows.get(frame.connection);
    const side = senderOf(frame);
    if (flow && !flow.silent.includes(side) && frameSizeAt(bytes, 0) === bytes.length) {
      this.establish(flow, time, []);
      for (let at = 0; at < bytes.length; at += MAX_SEGMENT_BYTES) {
        const last = at + MAX_SEGMENT_BYTES >= bytes.length;
        const comments = last && !speaksForItself(frame) ? toComments(annotationOf(frame)) : [];
        const payload = bytes.subarray(at, at + MAX_SEGMENT_BYTES);
        this.send(flow, side, time, last ? TCP.ack | TCP.push : TCP.ack, comments, payload);
      }
    } else {
      const kept = bytes.length <= MAX_LOGIN_FRAME_BYTES;
      const annotation = annotationOf(kept ? frame : { ...frame, labels: frame.labels | LABEL['not-kept'] });
      this.write(commentPacket(time, toComments({ ...annotation, bytes: kept ? toBase64Url(bytes) : '' })));
    }
    return ++this.frames;
  }

  event(event: CaptureEvent): void {
    const comments = toComments(event);
    const flow = 'connection' in event ? this.flows.get(event.connection) : undefined;
    if (event.type === 'open') this.open(event, comments);
    else if (event.type === 'connected' && flow?.established === false)
      this.establish(flow, event.time, comments);
    else if (event.type === 'close' && flow && event.by !== 'kaftap')
      this.close(flow, event.by, event, comments);
    else this.write(commentPacket(event.time, comments));
  }

  private open({ connection, client, broker, time }: EventOf<'open'>, comments: string[]): void {
    let clientIp = this.ipOf(hostOf(client));
    let brokerIp = this.ipOf(hostOf(broker));
    if (clientIp.length > brokerIp.length) clientIp = this.standIn(hostOf(client));
    if (brokerIp.length > clientIp.length) brokerIp = this.standIn(hostOf(broker));
    // Wireshark takes ports that come again for a fault, so the later connection gets an address of its own.
    const ends = `${client} ${brokerIp} ${tcpPortOf(broker)}`;
    if (this.usedEnds.has(ends)) {
      clientIp = this.standIn(`#${connection}`);
      if (brokerIp.length > clientIp.length) brokerIp = this.standIn(hostOf(broker));
    }
    this.usedEnds.add(ends);
    const flow: Flow = {
      client: { ip: clientIp, port: tcpPortOf(client), sequence: 1 },
      broker: { ip: brokerIp, port: tcpPortOf(broker), sequence: 1 },
      established: false,
      silent: [],
    };
    this.flows.set(connection, flow);
    this.send(flow, 'client', time, TCP.syn, comments);
  }

  private establish(flow: Flow, time: number, comments: string[]): void {
    if (flow.established) return;
    flow.established = true;
    this.send(flow, 'broker', time, TCP.syn | TCP.ack, comments);
    this.send(flow, 'client', time, TCP.ack, []);
  }

  private close(flow: Flow, by: Side, { how, time }: CloseEvent, comments: string[]): void {
    this.establish(flow, time, []);
    this.send(flow, by, time, TCP.ack | (how === 'fin' ? TCP.fin : TCP.reset), comments);
    flow.silent = how === 'fin' ? [by] : ['client', 'broker'];
  }

  private send(
    flow: Flow,
    from: Side,
    time: number,
    flags: number,
    comments: string[],
    payload = NO_BYTES,
  ): void {
    this.write(
      tcpPacket(time, flow[from], flow[from === 'client' ? 'broker' : 'client'], flags, payload, comments),
    );
  }

  private ipOf(host: string): Uint8Array {
    return parseIp(host === 'localhost' ? '127.0.0.1' : host) ?? this.standIn(host);
  }

  /** From 198.18.0.0/15, which no real network uses (RFC 2544). The real name stays in the comments. */
  private standIn(host: string): Uint8Array {
    const number = this.standIns.size + 1;
    const ip = this.standIns.get(host) ?? Uint8Array.of(198, 18 + (number >> 16), number >> 8, number);
    this.standIns.set(host, ip);
    return ip;
  }
}
