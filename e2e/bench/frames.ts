// The traffic between the benchmark's client and its trivial peer.
import { request, response } from '../../main/testing/messages.ts';

/** New enough to name a leader's address, so Kaftap must hold and scan each answer. */
const VERSION = 12;

export const ANSWER = response('Produce', VERSION, {
  Responses: [{ Name: 'orders', PartitionResponses: [{}] }],
});

function produce(recordBytes: number): Buffer {
  return request('Produce', VERSION, {
    Acks: 1,
    TopicData: [{ Name: 'orders', PartitionData: [{ Records: Buffer.alloc(recordBytes, 'x') }] }],
  });
}

/** A Produce request of about `bytes` on the wire. */
export function requestOf(bytes: number): Buffer {
  return produce(2 * bytes - produce(bytes).length);
}
