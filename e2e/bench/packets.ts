// A pcap of mixed traffic, in versions that tshark 4.0 decodes too.
import { request, response } from '../../main/testing/messages.ts';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import type { Recording } from '../../main/testing/recordings.ts';
import { type TlsSession, tlsBroker } from '../../main/testing/tls-sessions.ts';
import type { Struct } from '../../shared/protocol/value.ts';

const PCAP_HEADER_BYTES = 24;
const CONNECTIONS = 10;
/** One exchange in this many is a Produce to the topic `audit` that is refused. */
const RARE = 200;
const NOT_LEADER_OR_FOLLOWER = 6;

/** A batch of one record with a value of 100 bytes. */
const RECORDS = Buffer.from(
  `00000000000000000000009e00000000023d19093c${'00'.repeat(22)}${'ff'.repeat(14)}00000001d60100000001c801${'78'.repeat(100)}00`,
  'hex',
);

function exchange(api: string, version: number, asked: Struct, answered: Struct): [Buffer, Buffer] {
  return [request(api, version, asked), response(api, version, answered)];
}

function produce(Name: string, ErrorCode: number): [Buffer, Buffer] {
  const asked = {
    TransactionalId: null,
    Acks: 1,
    TopicData: [{ Name, PartitionData: [{ Records: RECORDS }] }],
  };
  return exchange('Produce', 7, asked, { Responses: [{ Name, PartitionResponses: [{ ErrorCode }] }] });
}

const REFUSED = produce('audit', NOT_LEADER_OR_FOLLOWER);
const USUAL = [
  produce('orders', 0),
  produce('payments', 0),
  exchange(
    'Fetch',
    11,
    { ReplicaId: -1, Topics: [{ Topic: 'orders', Partitions: [{}] }] },
    { Responses: [{ Topic: 'orders', Partitions: [{ Records: RECORDS }] }] },
  ),
  exchange('Heartbeat', 3, { GroupId: 'billing', MemberId: 'billing-1' }, {}),
];

function closesAt(ms: number): Recording['steps'] {
  return [
    { ms, from: 'client', close: 'fin' },
    { ms, from: 'broker', close: 'fin' },
  ];
}

function stepsOf(exchanges: number): Recording['steps'] {
  const steps: Recording['steps'] = [];
  for (let id = 0; id < exchanges; id++) {
    const [asked, answered] = (id % RARE > 0 && USUAL[id % USUAL.length]) || REFUSED;
    asked.writeInt32BE(id, 8);
    answered.writeInt32BE(id, 4);
    steps.push({ ms: 2 * id, from: 'client', hex: asked.toString('hex') });
    steps.push({ ms: 2 * id + 1, from: 'broker', hex: answered.toString('hex') });
  }
  return [...steps, ...closesAt(2 * exchanges)];
}

export interface MixedPcap {
  bytes: Buffer;
  /** How many of the exchanges are the rare one. */
  refused: number;
}

function exchangesFor(frames: number): number {
  return Math.ceil(frames / 2 / CONNECTIONS);
}

/** Each `part` has its own ports, and follows the one before it in time. */
function packetsOf(connections: Recording['steps'][], exchanges: number, part: number): MixedPcap {
  const segments = connections.flatMap((steps, index) =>
    segmentsOf({ steps }, { ports: { client: 50_000 + part * CONNECTIONS + index, broker: 9092 } }),
  );
  for (const segment of segments) segment.ms += part * 2 * exchanges;
  return {
    bytes: pcapOf(segments.sort((one, other) => one.ms - other.ms)),
    refused: CONNECTIONS * Math.ceil(exchanges / RARE),
  };
}

/** Each frame is a packet. With several `parts`, each has that many frames on new connections. */
export function mixedPcap(frames: number, parts = 1): MixedPcap {
  const exchanges = exchangesFor(frames);
  const connections = new Array(CONNECTIONS).fill(stepsOf(exchanges));
  const made = Array.from({ length: parts }, (_, part) => packetsOf(connections, exchanges, part));
  return {
    bytes: Buffer.concat(made.map(({ bytes }, part) => bytes.subarray(part === 0 ? 0 : PCAP_HEADER_BYTES))),
    refused: made.reduce((sum, { refused }) => sum + refused, 0),
  };
}

/** The same traffic as OpenSSL sends it under TLS 1.3, a frame to a record. */
export async function encryptedPcap(frames: number): Promise<MixedPcap & { keyLog: string }> {
  const exchanges = exchangesFor(frames);
  const [steps, play] = [stepsOf(exchanges), tlsBroker({ minVersion: 'TLSv1.3' })];
  const sessions: TlsSession[] = [];
  while (sessions.length < CONNECTIONS) sessions.push(await play(steps));
  const connections = sessions.map((session) => [...session.steps, ...closesAt(session.steps.length)]);
  return { ...packetsOf(connections, exchanges, 0), keyLog: sessions.map(({ keyLog }) => keyLog).join('') };
}
