import type { Decoded } from '../capture/decode.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import { asBytes, asNumber, type Struct } from '../protocol/value.ts';
import { walkStructs } from '../protocol/walk.ts';

/** The records of one partition in one frame. */
export interface RecordSet {
  /** Its id, when no frame gave its name. */
  topic: string;
  partition: number;
  bytes: Uint8Array;
  /** All that the frame says of the partition, such as its aborted transactions. */
  fields: Struct;
}

/** FetchSnapshot's `UnalignedRecords` is left out, as it may start anywhere in a batch. */
export function findRecordSets({ body, layout }: Decoded, names: TopicNames): RecordSet[] {
  const sets: RecordSet[] = [];
  if (!layout) return sets;
  walkStructs(body, layout.body, (struct, _, [topic = {}]) => {
    const bytes = asBytes(struct.Records);
    const partition = asNumber(struct.Index ?? struct.PartitionIndex) ?? -1;
    if (bytes?.length) sets.push({ topic: names.of(topic) ?? '', partition, bytes, fields: struct });
  });
  return sets;
}
