// The classic group protocol passes subscriptions and assignments through the broker as opaque bytes.
import { int16At } from '../bytes.ts';
import { printable } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import { readStruct } from '../protocol/reader.ts';
import { findBlobLayout } from '../protocol/schemas.ts';
import {
  asBytes,
  asList,
  asNumber,
  asStructs,
  asText,
  asTexts,
  type Struct,
  type Value,
} from '../protocol/value.ts';

const VERSION_BYTES = 2;
const LAYOUTS = { subscription: 'ConsumerProtocolSubscription', assignment: 'ConsumerProtocolAssignment' };

export interface GroupBlob {
  type: keyof typeof LAYOUTS;
  group: string | null;
  member: string | null;
  /** The assignor, such as `range`. */
  protocol: string | null;
  version: number | null;
  /** Those subscribed to, or those that the partitions belong to. */
  topics: string[];
  /** Those assigned; in a subscription, those that the member already owns. */
  partitions: { topic: string; partitions: number[] }[];
  generation: number | null;
  rack: string | null;
  /** Why it is not decoded, or not to its end. */
  problem: string | null;
}

function whyUnread(protocolType: string | undefined): string {
  if (protocolType === 'consumer') return 'It has no valid version';
  return protocolType
    ? `Not decoded: the group's protocol type is ${protocolType}, not consumer`
    : "Not decoded: the capture lacks the JoinGroup that gives the group's protocol type";
}

function readBlob(type: GroupBlob['type'], value: Value | undefined, owner: Struct): GroupBlob {
  const bytes = asBytes(value) ?? new Uint8Array();
  const protocolType = asText(owner.ProtocolType);
  const consumer = protocolType === 'consumer';
  const version = consumer && bytes.length >= VERSION_BYTES ? int16At(bytes, 0) : null;
  const layout = version === null ? undefined : findBlobLayout(LAYOUTS[type], version);
  const { struct = {}, problem } = layout ? readStruct(bytes, VERSION_BYTES, layout) : {};
  const partitions = asStructs(struct.AssignedPartitions ?? struct.OwnedPartitions).map((item) => ({
    topic: asText(item.Topic) ?? '',
    partitions: asList(item.Partitions).flatMap((index) => asNumber(index) ?? []),
  }));
  const generation = asNumber(struct.GenerationId) ?? -1;
  return {
    type,
    group: asText(owner.GroupId) ?? null,
    member: asText(owner.MemberId) || null,
    protocol: asText(owner.ProtocolName) || null,
    version,
    topics: type === 'subscription' ? asTexts(struct.Topics) : partitions.map(({ topic }) => topic),
    partitions,
    generation: generation < 0 ? null : generation,
    rack: asText(struct.RackId) || null,
    // Empty bytes are how a member is assigned nothing.
    problem: problem?.message ?? (layout || bytes.length === 0 ? null : whyUnread(protocolType)),
  };
}

/** `known` holds what older versions leave out: the `GroupId`, `MemberId` and `ProtocolType`. */
export function findGroupBlobs(apiKey: number, body: Struct, known: Struct): GroupBlob[] {
  const frame = { ...known, ...body, ProtocolType: body.ProtocolType ?? known.ProtocolType };
  if (apiKey === API.JoinGroup)
    return [
      ...asStructs(body.Protocols).map(({ Name, Metadata }) =>
        readBlob('subscription', Metadata, { ...frame, ProtocolName: Name }),
      ),
      ...asStructs(body.Members).map((member) =>
        readBlob('subscription', member.Metadata, { ...frame, ...member }),
      ),
    ];
  if (apiKey === API.SyncGroup)
    return (body.ErrorCode === 0 ? [body] : asStructs(body.Assignments)).map(({ MemberId, Assignment }) =>
      readBlob('assignment', Assignment, { ...frame, MemberId: MemberId ?? known.MemberId }),
    );
  return asStructs(apiKey === API.DescribeGroups ? body.Groups : []).flatMap((group) =>
    asStructs(group.Members).flatMap(({ MemberId, MemberMetadata, MemberAssignment }) => {
      const owner = { ...group, MemberId, ProtocolName: group.ProtocolData };
      return [
        readBlob('subscription', MemberMetadata, owner),
        readBlob('assignment', MemberAssignment, owner),
      ];
    }),
  );
}

/** What a blob says, as names and values that are safe to print. */
export function blobFacts(blob: GroupBlob): { name: string; value: string }[] {
  const partitions = blob.partitions
    .map(({ topic, partitions }) => `${topic}[${partitions.join(',')}]`)
    .join(' ');
  const assignment = blob.type === 'assignment';
  const facts = {
    [assignment ? 'Assigned' : 'Subscribes to']:
      (assignment ? partitions : blob.topics.join(' ')) || (blob.problem ? null : 'nothing'),
    Owns: assignment ? null : partitions || null,
    Member: blob.member,
    Assignor: blob.protocol,
    Generation: blob.generation,
    Rack: blob.rack,
    Problem: blob.problem,
  };
  return Object.entries(facts).flatMap(([name, value]) =>
    value === null ? [] : { name, value: printable(String(value), Number.POSITIVE_INFINITY) },
  );
}
