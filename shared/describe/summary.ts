// Turns frames and events into what the window and the command line show. A *row* is a frame or an event in the
// list (`rows.ts`), its *summary* is one line on what it says (this file and `events.ts`), and its *detail* is the
// tree of fields with their byte ranges (`field-tree.ts`). `json.ts` gives the same to scripts.
import { formatAddress } from '../address.ts';
import type { Decoded } from '../capture/decode.ts';
import { type Frame, LABEL } from '../capture/frame.ts';
import { counted, formatDuration, listed, printable } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import { findBrokers } from '../protocol/broker-addresses.ts';
import { ERROR } from '../protocol/error-codes.ts';
import { isLazy } from '../protocol/lazy-list.ts';
import { findSubjects, type TopicNames } from '../protocol/subjects.ts';
import { asBytes, asList, asNumber, asStructs, asText, asTexts, type Struct } from '../protocol/value.ts';
import { countRecords } from '../records/count.ts';
import { batchesByPartition } from '../records/frame-batches.ts';
import { CONSUMER_REQUESTS, CONSUMER_RESPONSES, type SummaryPart } from './consumer-summary.ts';
import { summariseSasl } from './sasl-summary.ts';

const MAX_SUMMARY_LENGTH = 300;

type Summarise = (
  body: Struct,
  frame: Frame,
  names: TopicNames,
  decoded: Decoded,
  session?: SessionNote,
) => SummaryPart[];

/** What a Fetch session's frames leave unsaid, from one frame on. */
export interface SessionNote {
  frameId: number;
  topics: readonly string[];
  /** Why an answer without records has none. Undefined if the capture does not show it. */
  idle?: 'caught-up' | { topic: string; partition: number; lastStableOffset: number; highWatermark: number };
}

interface Partition {
  name: string;
  data: Struct;
}

function topicsIn(body: Struct): Struct[] {
  return asStructs(body.TopicData ?? body.Responses ?? body.Topics);
}

function partitionsIn(topic: Struct): Struct[] {
  return asStructs(topic.PartitionData ?? topic.PartitionResponses ?? topic.Partitions);
}

/** Whether the frame is one that is summed up by its partitions, but has too many to hold in memory. */
function hasTooManyPartitions({ apiKey }: Frame, body: Struct): boolean {
  if (apiKey !== API.Produce && apiKey !== API.Fetch && apiKey !== API.ShareFetch) return false;
  return isLazy(topicsIn(body)) || topicsIn(body).some((topic) => isLazy(partitionsIn(topic)));
}

function partitionsOf(body: Struct, names: TopicNames): Partition[] {
  return topicsIn(body).flatMap((topic) =>
    partitionsIn(topic).map((data) => ({
      name: `${names.of(topic) ?? '(no topic)'}[${data.Index ?? data.Partition ?? data.PartitionIndex}]`,
      data,
    })),
  );
}

function withOffset(partitions: Partition[], field: string, word: string): string {
  return listed(
    partitions.map(({ name, data }) =>
      (asNumber(data[field]) ?? -1) < 0 ? name : `${name} ${word} offset ${data[field]}`,
    ),
    2,
  );
}

function withWatermarks(partitions: Partition[]): SummaryPart[] {
  const known = partitions.filter(({ data }) => !data.ErrorCode && (asNumber(data.HighWatermark) ?? -1) >= 0);
  const marks = known.map(({ data }) => String(data.HighWatermark));
  const unstable = known.find(({ data }) => {
    const stable = asNumber(data.LastStableOffset) ?? -1;
    return stable >= 0 && stable < Number(data.HighWatermark);
  });
  return [
    marks.length > 0 && `high watermark${marks.length > 1 ? 's' : ''} ${listed(marks)}`,
    unstable &&
      `open transaction at offset ${unstable.data.LastStableOffset}${partitions.length > 1 ? ` of ${unstable.name}` : ''}`,
  ];
}

/** A session's answer leaves out the partitions in which nothing has changed. */
function idleSession({ topics, idle }: SessionNote): SummaryPart[] {
  if (typeof idle !== 'object') return [listed(topics), 'no records', idle && 'caught up'];
  return [
    `${idle.topic}[${idle.partition}]`,
    'no records',
    `high watermark ${idle.highWatermark}`,
    `open transaction at offset ${idle.lastStableOffset}`,
  ];
}

function withRecords(
  body: Struct,
  frame: Frame,
  names: TopicNames,
  decoded: Decoded,
  session?: SessionNote,
): SummaryPart[] {
  const all = partitionsOf(body, names);
  if (all.length === 0 && session && !body.ErrorCode) return idleSession(session);
  const batches = batchesByPartition(frame, decoded);
  const filled = all.filter(
    ({ data }) => asBytes(data.Records)?.length || batches.get(data)?.length || data.ErrorCode,
  );
  const shown = filled.length > 0 ? filled : all;
  const where = listed(shown.map(({ name }) => name));
  const dropped = (frame.labels & LABEL['records-dropped']) !== 0;
  if (dropped && !frame.notes?.batches) return [where, 'records not kept'];
  if (frame.labels & LABEL.masked) return [where];
  const { count, codecs, markers } = countRecords([...batches.values()].flat());
  return [
    where,
    count > 0 ? counted(count, 'record') : 'no records',
    markers.commit > 0 && counted(markers.commit, 'commit marker'),
    markers.abort > 0 && counted(markers.abort, 'abort marker'),
    ...codecs,
    dropped && 'contents not kept',
    ...withWatermarks(shown),
  ];
}

const REQUESTS: Record<number, Summarise> = {
  [API.Produce]: (body, ...rest) => [...withRecords(body, ...rest), body.Acks === 0 && 'acks=0'],
  [API.Fetch]: (body, _frame, names, _decoded, session) => [
    withOffset(partitionsOf(body, names), 'FetchOffset', 'from') ||
      (!!body.SessionId &&
        [listed(session?.topics ?? []), `session ${body.SessionId}`].filter(Boolean).join(', ')),
    body.IsolationLevel === 1 && 'read_committed',
  ],
  [API.Metadata]: (body, { version }, names) => {
    const topics = asStructs(body.Topics).flatMap((topic) => names.of(topic) ?? []);
    return [listed(topics) || (body.Topics === null || version === 0 ? 'all topics' : 'no topics')];
  },
  [API.SaslHandshake]: (body) => [asText(body.Mechanism)],
  [API.ApiVersions]: (body) => [
    [body.ClientSoftwareName, body.ClientSoftwareVersion].filter(Boolean).join(' '),
  ],
};

const RESPONSES: Record<number, Summarise> = {
  [API.Produce]: (body, _, names) => [withOffset(partitionsOf(body, names), 'BaseOffset', 'at')],
  [API.Fetch]: withRecords,
  [API.ShareFetch]: withRecords,
  [API.Metadata]: (body, _, names) => [
    counted(asList(body.Brokers).length, 'broker'),
    listed(asStructs(body.Topics).flatMap((topic) => names.of(topic) ?? [])),
  ],
  [API.FindCoordinator]: (body) => [
    listed(
      findBrokers(API.FindCoordinator, body).map(
        ({ broker }) => `broker ${broker.nodeId} at ${formatAddress(broker)}`,
      ),
    ),
  ],
  [API.DescribeCluster]: (body) => [counted(asList(body.Brokers).length, 'broker')],
  [API.SaslHandshake]: (body, { version }) => {
    const enabled = `enabled: ${asTexts(body.Mechanisms).join(', ') || 'none'}`;
    if (body.ErrorCode !== 0) return [`refused; ${enabled}`];
    return [version === 0 ? 'accepted; raw tokens follow' : `accepted; ${enabled}`];
  },
  [API.ApiVersions]: (body) => {
    const highest = asStructs(body.ApiKeys)[0]?.MaxVersion;
    if (body.ErrorCode !== ERROR.UNSUPPORTED_VERSION) return [counted(asList(body.ApiKeys).length, 'API')];
    return [`too new; the client should retry${highest === undefined ? '' : ` with v${highest}`}`];
  },
};

function bySubjects({ body, layout, errors }: Decoded, names: TopicNames): SummaryPart[] {
  if (!layout) return [];
  const details = (layout.direction === 'request' ? CONSUMER_REQUESTS : CONSUMER_RESPONSES)[layout.apiKey]?.(
    body,
    names,
  );
  const { topics, groups, transactions } = findSubjects(body, layout.body, names);
  const generation = asNumber(body.GenerationId ?? body.GenerationIdOrMemberEpoch) ?? -1;
  return [
    groups.length > 0 && `group ${listed(groups)}`,
    transactions.length > 0 && `transaction ${listed(transactions)}`,
    generation >= 0 && `generation ${generation}`,
    (asNumber(body.ProducerId) ?? -1) >= 0 && `producer ${body.ProducerId}`,
    details?.topics ?? listed(topics),
    ...(details?.more ?? []),
    asText(errors[0]?.within[0]?.ErrorMessage),
  ];
}

function parts(
  frame: Frame,
  decoded: Decoded,
  names: TopicNames,
  tokenText?: string,
  session?: SessionNote,
): SummaryPart[] {
  if (decoded.problem) return [decoded.problem];
  if (frame.labels & LABEL['unknown-api']) return ['an API or version that Kaftap does not know'];
  if (frame.notes?.sasl) return [summariseSasl(frame.notes.sasl, decoded.body, tokenText)];
  const specific = (frame.direction === 'request' ? REQUESTS : RESPONSES)[frame.apiKey];
  const throttle = asNumber(decoded.body.ThrottleTimeMs) ?? 0;
  return [
    throttle > 0 && `throttled ${formatDuration(throttle)}`,
    ...(specific && !hasTooManyPartitions(frame, decoded.body)
      ? specific(decoded.body, frame, names, decoded, session)
      : bySubjects(decoded, names)),
  ];
}

/**
 * One line on what a frame says, safe to print. `tokenText` takes the place of a SASL token's own summary, and
 * `session` is what a Fetch leaves unsaid.
 */
export function summarise(
  frame: Frame,
  decoded: Decoded,
  names: TopicNames,
  tokenText?: string,
  session?: SessionNote,
): string {
  return printable(
    parts(frame, decoded, names, tokenText, session).filter(Boolean).join(', '),
    MAX_SUMMARY_LENGTH,
  );
}
