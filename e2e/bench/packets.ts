// A pcap of mixed traffic, in versions that tshark 4.0 decodes too.
import { request, response } from '../../main/testing/messages.ts';
import { pcapOf, segmentsOf } from '../../main/testing/packets.ts';
import type { Recording } from '../../main/testing/recordings.ts';
import type { Struct } from '../../shared/protocol/value.ts';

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

function stepsOf(exchanges: number): Recording['steps'] {
  const steps: Recording['steps'] = [];
  for (let id = 0; id < exchanges; id++) {
    const [asked, answered] = (id % RARE > 0 && USUAL[id % USUAL.length]) || REFUSED;
    asked.writeInt32BE(id, 8);
    answered.writeInt32BE(id, 4);
    steps.push({ ms: 2 * id, from: 'client', hex: asked.toString('hex') });
    steps.push({ ms: 2 * id + 1, from: 'broker', hex: answered.toString('hex') });
  }
  const ms = 2 * exchanges;
  return [...steps, { ms, from: 'client', close: 'fin' }, { ms, from: 'broker', close: 'fin' }];
}

/** Each frame is a packet. `refused` counts the rare exchanges. */
export function mixedPcap(frames: number): { bytes: Buffer; refused: number } {
  const exchanges = Math.ceil(frames / 2 / CONNECTIONS);
  const steps = stepsOf(exchanges);
  const segments = Array.from({ length: CONNECTIONS }, (_, index) =>
    segmentsOf({ steps }, { ports: { client: 50_000 + index, broker: 9092 } }),
  );
  return {
    bytes: pcapOf(segments.flat().sort((one, other) => one.ms - other.ms)),
    refused: CONNECTIONS * Math.ceil(exchanges / RARE),
  };
}
