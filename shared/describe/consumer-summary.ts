// What the frames of consumers and their groups decide: offsets, epochs, assignments and reasons.
import { counted, listed } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import { isLazy } from '../protocol/lazy-list.ts';
import type { TopicNames } from '../protocol/subjects.ts';
import { asList, asNumber, asStructs, asText, asTexts, isStruct, type Struct } from '../protocol/value.ts';
import { findGroupBlobs, type GroupBlob } from '../records/group-blobs.ts';

export type SummaryPart = string | false | undefined;

/** `topics` takes the place of the frame's plain list of topics. */
interface Details {
  topics?: string;
  more?: SummaryPart[];
}

type Detail = (body: Struct, names: TopicNames) => Details;

/** The timestamps by which ListOffsets asks for something other than a time. */
const OFFSET_NAMES: Record<number, string> = {
  [-1]: 'latest',
  [-2]: 'earliest',
  [-3]: 'highest timestamp',
  [-4]: 'earliest local',
  [-5]: 'latest tiered',
};
const MEMBER_EPOCHS: Record<number, string> = {
  0: ' (joins)',
  [-1]: ' (leaves)',
  [-2]: ' (leaves for a while)',
};
const MAX_NAMED_PARTITIONS = 8;

/** Undefined for a frame with too many partitions to hold in memory. */
function eachPartition(
  owners: Struct[],
  names: TopicNames,
  describe: (partition: Struct) => string,
): string | undefined {
  if (isLazy(owners) || owners.some(({ Topics }) => isLazy(asStructs(Topics)))) return undefined;
  const topics = owners.flatMap(({ Topics }) => asStructs(Topics));
  if (topics.some(({ Partitions }) => isLazy(asStructs(Partitions)))) return undefined;
  const texts = topics.flatMap((topic) =>
    asStructs(topic.Partitions).map((data) =>
      `${names.of(topic)}[${data.PartitionIndex}] ${data.ErrorCode ? '' : describe(data)}`.trim(),
    ),
  );
  return listed(texts, 2) || undefined;
}

function partitionList(topics: GroupBlob['partitions']): string {
  const texts = topics
    .filter(({ partitions }) => partitions.length > 0)
    .map(({ topic, partitions }) => {
      const rest = partitions.length > MAX_NAMED_PARTITIONS ? `,… ${partitions.length} in all` : '';
      return `${topic}[${partitions.slice(0, MAX_NAMED_PARTITIONS).join(',')}${rest}]`;
    });
  return listed(texts) || 'nothing';
}

function partitionsById(topics: Struct[], names: TopicNames): string {
  return partitionList(
    topics.map((topic) => ({
      topic: names.of(topic) ?? '',
      partitions: asList(topic.Partitions).flatMap((index) => asNumber(index) ?? []),
    })),
  );
}

/**
 * The blobs that read as a consumer's. Older versions state the protocol type only in the JoinGroup request, and
 * another type's blob does not read to its end as a consumer's does.
 */
export function consumerBlobs(apiKey: number, body: Struct): GroupBlob[] {
  const blobs = findGroupBlobs(apiKey, body, { ProtocolType: 'consumer' });
  return blobs.every(({ problem, version }) => problem === null && version !== null) ? blobs : [];
}

function reasonIn({ Reason }: Struct): SummaryPart {
  return !!asText(Reason) && `reason: ${Reason}`;
}

function epochIn({ MemberEpoch, ErrorCode }: Struct): SummaryPart {
  const epoch = asNumber(MemberEpoch);
  return epoch !== undefined && !ErrorCode && `member epoch ${epoch}${MEMBER_EPOCHS[epoch] ?? ''}`;
}

const commit: Detail = (body, names) => ({
  topics: eachPartition([body], names, ({ CommittedOffset }) => `at offset ${CommittedOffset}`),
});

export const CONSUMER_REQUESTS: Record<number, Detail> = {
  [API.ListOffsets]: (body, names) => ({
    topics: eachPartition(
      [body],
      names,
      ({ Timestamp }) => OFFSET_NAMES[Number(Timestamp)] ?? `at time ${Timestamp}`,
    ),
  }),
  [API.OffsetCommit]: commit,
  [API.TxnOffsetCommit]: commit,
  [API.JoinGroup]: (body) => {
    const topics = [...new Set(consumerBlobs(API.JoinGroup, body).flatMap((blob) => blob.topics))];
    return { more: [topics.length > 0 && `subscribes to ${listed(topics)}`, reasonIn(body)] };
  },
  [API.SyncGroup]: (body) => {
    const blobs = consumerBlobs(API.SyncGroup, body);
    const assigned = blobs.map(({ partitions }) => partitionList(partitions));
    return { more: [assigned.length > 0 && `assigns ${listed(assigned)}`] };
  },
  [API.LeaveGroup]: (body) => ({ more: [asStructs(body.Members).map(reasonIn).find(Boolean)] }),
  [API.ConsumerGroupHeartbeat]: (body, names) => {
    const topics = asTexts(body.SubscribedTopicNames);
    return {
      topics: '',
      more: [
        epochIn(body),
        topics.length > 0 && `subscribes to ${listed(topics)}`,
        !!body.SubscribedTopicRegex && `subscribes to /${body.SubscribedTopicRegex}/`,
        !!body.TopicPartitions && `owns ${partitionsById(asStructs(body.TopicPartitions), names)}`,
      ],
    };
  },
  [API.EndTxn]: (body) => ({ more: [body.Committed ? 'commit' : 'abort'] }),
};

export const CONSUMER_RESPONSES: Record<number, Detail> = {
  [API.ListOffsets]: (body, names) => ({
    topics: eachPartition([body], names, ({ Offset, OldStyleOffsets }) => {
      const offset = asNumber(Offset ?? asList(OldStyleOffsets)[0]) ?? -1;
      return offset < 0 ? 'has no such offset' : `at offset ${offset}`;
    }),
  }),
  [API.OffsetFetch]: (body, names) => ({
    topics: eachPartition(body.Groups ? asStructs(body.Groups) : [body], names, ({ CommittedOffset }) =>
      Number(CommittedOffset) < 0 ? 'has no committed offset' : `committed at ${CommittedOffset}`,
    ),
  }),
  [API.JoinGroup]: (body) => ({
    more: body.ErrorCode
      ? []
      : [
          !!body.ProtocolName && `protocol ${body.ProtocolName}`,
          asList(body.Members).length > 0 && `leader of ${counted(asList(body.Members).length, 'member')}`,
        ],
  }),
  [API.SyncGroup]: (body) => ({
    more: consumerBlobs(API.SyncGroup, body).map(({ partitions }) => `assigned ${partitionList(partitions)}`),
  }),
  [API.ConsumerGroupHeartbeat]: (body, names) => ({
    topics: '',
    more: [
      epochIn(body),
      isStruct(body.Assignment) &&
        `assigned ${partitionsById(asStructs(body.Assignment.TopicPartitions), names)}`,
    ],
  }),
};
