// Notes which topics a cluster has, and how each consumer came by the offset that it starts from.
import { MAX_OPEN_HISTORIES } from '../../limits.ts';
import { errorName } from '../../protocol/error-codes.ts';
import type { TopicNames } from '../../protocol/subjects.ts';
import { asList, asNumber, asStructs, asText, type Struct } from '../../protocol/value.ts';
import type { Exchange } from '../analyser.ts';
import { clientName } from '../history.ts';
import { countRequest } from './request-storm.ts';
import { type Consumption, findPosition, linkOf, type Mark, positionOf, takeRoom, topicOf } from './state.ts';

/** The timestamp by which ListOffsets asks for the end of the log. */
const LATEST = -1;

function errorOf(struct: Struct): string {
  return errorName(asNumber(struct.ErrorCode) ?? 0);
}

function noteFound(state: Consumption, name: string, mark: Mark): void {
  const topic = topicOf(state, name);
  if (!topic) return;
  topic.exists = true;
  for (const absence of topic.absences.values()) absence.found ??= mark;
}

function noteAbsent(state: Consumption, name: string, mark: Mark, mayCreate: boolean): void {
  const topic = topicOf(state, name);
  if (!topic) return;
  topic.exists = false;
  const client = clientName(mark.history);
  const known = topic.absences.get(client);
  if (known && !known.found) {
    known.last = mark;
    known.count++;
    known.mayCreate ||= mayCreate;
  } else if (known || takeRoom(state, 'absences'))
    topic.absences.set(client, { first: mark, last: mark, count: 1, mayCreate });
}

export function readMetadata(state: Consumption, exchange: Exchange, mark: Mark): void {
  const { frame, decoded } = exchange.response;
  const topics = asStructs(decoded.body.Topics);
  for (const topic of topics) {
    const name = asText(topic.Name);
    if (!name) continue;
    if (topic.ErrorCode === 0) noteFound(state, name, mark);
    // A broker with ZooKeeper answers LEADER_NOT_AVAILABLE for a topic that it is creating.
    else if (['UNKNOWN_TOPIC_OR_PARTITION', 'LEADER_NOT_AVAILABLE'].includes(errorOf(topic))) {
      const mayCreate = frame.version < 4 || exchange.request()?.decoded.body.AllowAutoTopicCreation === true;
      const creating = errorOf(topic) === 'LEADER_NOT_AVAILABLE';
      if (creating && state.topics.get(name)?.exists) continue;
      noteAbsent(state, name, mark, mayCreate);
      if (creating) noteFound(state, name, mark);
    }
  }
  // A tool that describes many topics, one after the other, is in no loop.
  const link = linkOf(state, mark.history);
  const key = `${topics.length} ${topics.length === 1 ? topics[0]?.Name : frame.size}`;
  countRequest(state, link, 'metadata', mark, key === link.metadataKey && !exchange.hasError);
  link.metadataKey = key;
}

export function readCreateTopics(state: Consumption, exchange: Exchange, mark: Mark): void {
  if (exchange.request()?.decoded.body.validateOnly === true) return;
  const client = clientName(mark.history);
  for (const result of asStructs(exchange.response.decoded.body.Topics)) {
    const name = asText(result.Name) ?? '';
    if (result.ErrorCode !== 0 && errorOf(result) !== 'TOPIC_ALREADY_EXISTS') continue;
    noteFound(state, name, mark);
    const topic = state.topics.get(name);
    if (topic) topic.createdOnPurpose = true;
    if (state.lastCreation.has(client) || state.lastCreation.size < MAX_OPEN_HISTORIES)
      state.lastCreation.set(client, mark.id);
  }
}

export function readDeleteTopics(state: Consumption, { response }: Exchange, mark: Mark): void {
  const results = asStructs(response.decoded.body.Responses).filter(({ ErrorCode }) => ErrorCode === 0);
  for (const name of results.flatMap(({ Name }) => asText(Name) ?? [])) {
    const topic = topicOf(state, name);
    if (topic) Object.assign(topic, { exists: false, deletedBy: clientName(mark.history) });
  }
}

function* partitionsIn(owner: Struct): Generator<[topic: Struct, partition: number, data: Struct]> {
  for (const topic of asStructs(owner.Topics))
    for (const data of asStructs(topic.Partitions)) yield [topic, asNumber(data.PartitionIndex) ?? -1, data];
}

export function readOffsetFetch(state: Consumption, exchange: Exchange, mark: Mark, names: TopicNames): void {
  const { body } = exchange.response.decoded;
  const client = clientName(mark.history);
  for (const owner of body.Groups ? asStructs(body.Groups) : [body]) {
    const group = asText(owner.GroupId ?? exchange.request()?.decoded.body.GroupId);
    if (group === undefined || owner.ErrorCode) continue;
    for (const [topic, partition, data] of partitionsIn(owner)) {
      if (data.ErrorCode) continue;
      const name = names.of(topic) ?? '';
      const isNew = asNumber(data.CommittedOffset) === -1;
      const position = (isNew ? positionOf : findPosition)(state, client, name, partition);
      if (!position) continue;
      position.uncommitted = isNew ? { group, mark } : undefined;
      position.listed = undefined;
      // KafkaJS asks after each seek, so the same records are then wanted again.
      position.servedOn = 0;
    }
  }
}

export function readListOffsets(state: Consumption, exchange: Exchange, mark: Mark): void {
  const client = clientName(mark.history);
  const ends = new Set<string>();
  for (const [{ Name }, partition, { Timestamp }] of partitionsIn(exchange.request()?.decoded.body ?? {}))
    if (asNumber(Timestamp) === LATEST) ends.add(`${partition} ${Name}`);
  for (const [{ Name }, partition, data] of partitionsIn(exchange.response.decoded.body)) {
    const position = findPosition(state, client, asText(Name) ?? '', partition);
    const offset = asNumber(data.Offset ?? asList(data.OldStyleOffsets)[0]) ?? -1;
    if (!position || data.ErrorCode || offset < 0) continue;
    position.listed ??= {};
    if (ends.has(`${partition} ${Name}`)) position.listed.end = { offset, mark };
    else position.listed.other = offset;
  }
}
