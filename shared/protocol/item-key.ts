import type { StructLayout } from './layout.ts';
import { apiName } from './schemas.ts';
import { type Struct, ZERO_UUID } from './value.ts';

const NAMES = ['Name', 'Topic', 'TopicName', 'Key', 'GroupId', 'ResourceName', 'TopicId', 'MemberId'];
const PARTITIONS = ['PartitionIndex', 'Partition', 'Index', 'PartitionId'];
const NODES = ['NodeId', 'BrokerId', 'ReplicaId'];

/** What tells an array's item from its siblings: `Produce`, `orders`, `partition 3`, `node 1`. */
export function itemKey(item: Struct, layout?: StructLayout): string | undefined {
  if (typeof item.ApiKey === 'number') return apiName(item.ApiKey);
  const text = (names: string[]): string | undefined =>
    names
      .map((name) => item[name])
      .find((value): value is string => typeof value === 'string' && value !== '' && value !== ZERO_UUID);
  const numbered = (names: string[], noun: string): string | undefined => {
    const number = names.map((name) => item[name]).find((value) => typeof value === 'number');
    return number === undefined ? undefined : `${noun} ${number}`;
  };
  const name = text(NAMES);
  const partition = numbered(PARTITIONS, 'partition');
  if (name && partition) return `${name} ${partition}`;
  const declared = layout?.fields.filter((field) => field.key).map((field) => field.name) ?? [];
  return name ?? partition ?? numbered(NODES, 'node') ?? text(declared);
}
