// The body with which a broker refuses a request. As in Kafka's `getErrorResponse` methods, it repeats the request's
// topics, partitions or groups down to the first level that has an error code, and says "none" in the other fields.
import { API } from '../protocol/api-keys.ts';
import { ERROR, errorName } from '../protocol/error-codes.ts';
import type { Field, Layout, StructLayout } from '../protocol/layout.ts';
import { findApi } from '../protocol/schemas.ts';
import { asList, asText, isStruct, type Struct, type Value } from '../protocol/value.ts';
import { errorText } from './error-text.ts';

/** Where a request calls a list or a value something else than its response does. */
const SOURCES: Record<string, string[]> = {
  Responses: ['Topics', 'TopicData', 'TopicNames', 'Resources'],
  Results: ['Topics', 'Resources', 'Creations', 'GroupsNames'],
  FilterResults: ['Filters'],
  Coordinators: ['CoordinatorKeys'],
  Groups: ['GroupIds'],
  TransactionStates: ['TransactionalIds'],
  ResultsByTopicV3AndBelow: ['V3AndBelowTopics'],
  ResultsByPartition: ['Partitions'],
  PartitionResponses: ['PartitionData'],
  Partitions: ['PartitionIndexes'],
  PartitionIndex: ['Partition'],
};
/** What a response repeats of an item of its request. An item that is a bare value goes into the first of them. */
const IDENTIFIERS =
  /^(Name|Topic|TopicId|Index|Partition|PartitionIndex|Key|GroupId|TransactionalId|Resource(Type|Name))$/;
const MINUS_ONE =
  /(Offset|Watermark|Timestamp|AppendTimeMs|(Leader|Producer)Epoch|(Producer|Generation|Node|Controller)Id|Port|PreferredReadReplica|NumPartitions|ReplicationFactor)$/;
/** Nullable in the schema, and yet empty in a broker's error. */
const NEVER_NULL = ['Name', 'Records', 'Metadata', 'AbortedTransactions', 'Configs', 'Status'];
const NO_OPERATIONS = -(2 ** 31);
/** The errors of Fetch and Metadata that are about the whole request. Their others are about a partition or topic. */
const WHOLE_REQUEST = /FETCH_SESSION|REBOOTSTRAP/;

/** The code for the part of a response that is about this topic, or about no topic. */
export type CodeOf = (topic: Struct | undefined) => number;

function absent({ name, nullable }: Field): Value | undefined {
  if (name.endsWith('AuthorizedOperations')) return NO_OPERATIONS;
  if (MINUS_ONE.test(name)) return -1;
  return nullable && !NEVER_NULL.includes(name) ? null : undefined;
}

function sourceOf({ name }: Field, request: Struct): Value | undefined {
  return request[[name, ...(SOURCES[name] ?? [])].find((each) => each in request) ?? name];
}

function holdsError({ fields }: StructLayout): boolean {
  return fields.some(({ errorCode, struct }) => errorCode || (struct && holdsError(struct)));
}

function mirror(
  api: Layout,
  layout: StructLayout,
  item: Value,
  codeOf: CodeOf,
  topic: Struct | undefined,
  descends: boolean,
): Struct {
  const identifiers = layout.fields.filter(({ name }) => IDENTIFIERS.test(name));
  const request = isStruct(item) ? item : { [identifiers[0]?.name ?? '']: item };
  const about =
    topic ?? ('TopicId' in request || 'Name' in request || 'Topic' in request ? request : undefined);
  const codeField = descends ? undefined : layout.fields.find(({ errorCode }) => errorCode);
  const response: Struct = {};
  for (const field of layout.fields) {
    const { name, struct } = field;
    if (field === codeField) response[name] = codeOf(about);
    else if (!codeField && struct && field.array && holdsError(struct))
      response[name] = asList(sourceOf(field, request)).map((each) =>
        mirror(api, struct, each, codeOf, about, false),
      );
    else
      response[name] = (identifiers.includes(field) ? sourceOf(field, request) : undefined) ?? absent(field);
  }
  if (codeField && 'ErrorMessage' in response) {
    const subject = asText(response.Name ?? response.ResourceName ?? response.GroupId) ?? '';
    response.ErrorMessage = errorText(api, codeOf(about), subject);
  }
  return response;
}

/** It holds no error if the request names nothing that could carry one, as a Fetch without partitions. */
export function errorBody(layout: Layout, request: Struct, codeOf: CodeOf): Struct {
  const { apiKey } = layout;
  const code = codeOf(undefined);
  const wholeRequest = WHOLE_REQUEST.test(errorName(code));
  if (wholeRequest && !layout.body.fields.some(({ errorCode }) => errorCode)) return {};
  const descends = (apiKey === API.Fetch || apiKey === API.Metadata) && !wholeRequest;
  const body = mirror(layout, layout.body, request, codeOf, undefined, descends);
  if (apiKey === API.ApiVersions && code === ERROR.UNSUPPORTED_VERSION)
    body.ApiKeys = [{ ApiKey: apiKey, MinVersion: 0, MaxVersion: findApi(apiKey)?.max }];
  return body;
}
