// Every string and every run of bytes is replaced unless it is listed here as the protocol's own vocabulary.

import { int16At, NO_BYTES } from '../bytes.ts';
import type { Field, StructLayout } from '../protocol/layout.ts';
import { mapList } from '../protocol/lazy-list.ts';
import { PUBLIC_CONFIGS } from '../protocol/public-configs.ts';
import { readStruct } from '../protocol/reader.ts';
import { findBlobLayout } from '../protocol/schemas.ts';
import { asList, asStructs, asTexts, isStruct, type Struct, type Value } from '../protocol/value.ts';
import { writeBlob } from '../protocol/writer.ts';
import { findMechanism } from '../sasl/mechanisms.ts';
import type { Scrubber } from './scrubber.ts';
import type { Kind } from './stand-ins.ts';

const VOCABULARY_FIELDS =
  /^(ClientSoftware(Name|Version)|Feature|EntityType|\w*PrincipalType|Group(State|Type)|TransactionState|\w*States?Filters?|TypesFilter)$/;
/** What a `Name`, a `Value` or the like may hold that identifies nobody, and so stays. */
const VOCABULARY =
  /^(-?\d{1,19}(\.\d+)?|true|false|consumer|connect|share|streams|stream|range|roundrobin|RoundRobinAssigner|(cooperative-)?sticky|uniform|delete|compact|producer|gzip|snappy|lz4|zstd|(Create|LogAppend)Time|(SASL_)?(PLAINTEXT|SSL)|(metadata|kraft|transaction|group|share|streams|eligible\.leader\.replicas)\.version)$/;

/** Mechanisms that Kaftap does not read, and mistyped ones. Any other text there could be a misplaced password. */
const MECHANISM_WORDS =
  /^["'\s]{0,4}((sasl|plain(text)?|ssl|scram|sha|oauth|bearer|gss|api|kerberos|aws|msk|iam|digest|md5|external|unknown|1|256|512)[-_ ]?){0,5}["'\s]{0,4}$/i;

const KIND_OF_FIELD: [RegExp, Kind][] = [
  [/^ClientId$/, 'client'],
  [/^(Host|V0Host|HostName|HostFilter|ClientHost)$/, 'host'],
  [/^(User|TokenId|\w*PrincipalName)$/, 'user'],
  [/^GroupId$/, 'group'],
];
const KIND_OF_ENTITY: Record<string, Kind> = { topicName: 'topic', groupId: 'group' };
const BLOB_OF_FIELD: Record<string, string> = {
  Metadata: 'ConsumerProtocolSubscription',
  MemberMetadata: 'ConsumerProtocolSubscription',
  Assignment: 'ConsumerProtocolAssignment',
  MemberAssignment: 'ConsumerProtocolAssignment',
};
const MAX_BLOB_VERSION = 15;
const MAX_PLAUSIBLE_PARTITION = 1_000_000;

export function isVocabulary(field: string, text: string): boolean {
  if (/^Mechanisms?$/.test(field)) return findMechanism(text) !== undefined || MECHANISM_WORDS.test(text);
  const open = /^(Name|Value|ConfigurationKeys|Protocol\w+|\w*Assignor\w*)$/.test(field);
  return VOCABULARY_FIELDS.test(field) || (open && (VOCABULARY.test(text) || PUBLIC_CONFIGS.has(text)));
}

function scrubString({ name, entity }: Field, text: string, scrubber: Scrubber): string {
  const kind = KIND_OF_ENTITY[entity ?? ''] ?? KIND_OF_FIELD.find(([pattern]) => pattern.test(name))?.[1];
  // Java writes a client's host as "/10.0.0.7".
  if (kind === 'host') return text.replace(/[^/]+/g, (host) => scrubber.name(kind, host));
  if (kind) return scrubber.name(kind, text);
  if (/ErrorMessage$|^(Reason|StatusDetail)$/.test(name)) return scrubber.text(text);
  if (/^Principal(Filter)?$/.test(name))
    return text.replace(/^(User:)?(.*)$/s, (_, type = '', user) => type + scrubber.name('user', user));
  return isVocabulary(name, text) ? text : scrubber.name('value', text);
}

/** A consumer's subscription or assignment is written anew, without its user data. All other bytes are dropped. */
function scrubBlob({ name }: Field, bytes: Uint8Array, scrubber: Scrubber): Uint8Array {
  const kind = BLOB_OF_FIELD[name];
  const version = bytes.length >= 2 ? int16At(bytes, 0) : -1;
  const layout =
    kind && version >= 0 && version <= MAX_BLOB_VERSION ? findBlobLayout(kind, version) : undefined;
  if (!layout) return NO_BYTES;
  const { struct, problem } = readStruct(bytes, 2, layout);
  // Another protocol's bytes may parse by chance, and its text would then pass for numbers.
  const isPlausible = asStructs(struct.AssignedPartitions ?? struct.OwnedPartitions).every(({ Partitions }) =>
    asList(Partitions).every((index) => Number(index) >= 0 && Number(index) < MAX_PLAUSIBLE_PARTITION),
  );
  if (problem || !isPlausible) return NO_BYTES;
  const Topics = asTexts(struct.Topics).map((topic) => scrubber.name('topic', topic));
  return writeBlob(version, { ...scrubStruct({ ...struct, Topics: [] }, layout, scrubber), Topics }, layout);
}

function scrubValue(field: Field, value: Value, scrubber: Scrubber): Value {
  if (Array.isArray(value)) return mapList(value, (item) => scrubValue(field, item, scrubber));
  if (field.struct && isStruct(value)) return scrubStruct(value, field.struct, scrubber);
  if (value instanceof Uint8Array) return scrubBlob(field, value, scrubber);
  return field.type === 'string' && typeof value === 'string' ? scrubString(field, value, scrubber) : value;
}

/** Unknown tagged fields are dropped. */
export function scrubStruct(struct: Struct, layout: StructLayout, scrubber: Scrubber): Struct {
  const scrubbed: Struct = {};
  for (const field of [...layout.fields, ...layout.tagged]) {
    const value = struct[field.name];
    if (value !== undefined) scrubbed[field.name] = scrubValue(field, value, scrubber);
  }
  return scrubbed;
}
