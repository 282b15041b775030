// Requests that never find their broker: the stated leader or coordinator denies being it, or there is none.
// The same codes are routine while a leader moves or a coordinator loads, so only a lasting *denial* counts.
import { formatAddress } from '../../address.ts';
import { MAX_FOLLOWED_PARTITIONS, MAX_LISTENERS } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { RECOVERY_MS } from '../../protocol/routine-errors.ts';
import { findSubjects, type TopicNames } from '../../protocol/subjects.ts';
import { TopicSet } from '../../protocol/topic-set.ts';
import { asNumber, asStructs, asText, isStruct, type Struct } from '../../protocol/value.ts';
import type { AnalyserFinding, Exchange, LazyFrame } from '../analyser.ts';
import { brokerOf, type ConnectionHistory } from '../history.ts';
import type { Connection } from './connection.ts';
import { byCause, type Episode, Episodes, hasLasted, involves, remember } from './episodes.ts';
import { type Denial, noCoordinatorFinding, type Role, wrongBrokerFinding } from './routing-findings.ts';

const LEADER_APIS: readonly number[] = [API.Produce, API.Fetch, API.ListOffsets];

/** One response's answer about one role. */
interface Answer {
  role: Role;
  code: number;
  /** The broker that the response says has the role. */
  stated: number | undefined;
}

const nameOf = ({ kind, name, partition }: Role): string => `${kind} ${partition} ${name}`;

function partitionAnswers({ decoded: { body } }: LazyFrame, topics: TopicNames): Answer[] {
  const answers: Answer[] = [];
  for (const topic of asStructs(body.Responses ?? body.Topics)) {
    const name = topics.of(topic) ?? '';
    for (const each of asStructs(topic.PartitionResponses ?? topic.Partitions))
      answers.push({
        role: { kind: 'topic', name, partition: asNumber(each.Index ?? each.PartitionIndex) },
        code: asNumber(each.ErrorCode) ?? 0,
        stated: asNumber(isStruct(each.CurrentLeader) ? each.CurrentLeader.LeaderId : each.LeaderId),
      });
  }
  return answers;
}

function coordinatorAnswers(exchange: Exchange, topics: TopicNames): Answer[] {
  const request = exchange.request()?.decoded;
  if (!request?.layout) return [];
  const { frame, decoded } = exchange.response;
  if (frame.apiKey === API.FindCoordinator) {
    const kind = request.body.KeyType === 1 ? 'producer' : 'group';
    const answers = decoded.body.Coordinators ? asStructs(decoded.body.Coordinators) : [decoded.body];
    return answers.map(({ Key, ErrorCode, NodeId }) => ({
      role: { kind, name: asText(Key ?? request.body.Key) ?? '' },
      code: asNumber(ErrorCode) ?? 0,
      stated: asNumber(NodeId),
    }));
  }
  const { groups, transactions } = findSubjects(request.body, request.layout.body, topics);
  // TxnOffsetCommit names both and goes to the group's coordinator. AddOffsetsToTxn goes to the transaction's.
  const isOfGroup = groups.length > 0 && frame.apiKey !== API.AddOffsetsToTxn;
  const [name, ...others] = isOfGroup ? groups : transactions;
  if (name === undefined || others.length > 0) return [];
  const code = decoded.errors[0]?.code ?? 0;
  return [{ role: { kind: isOfGroup ? 'group' : 'producer', name }, code, stated: undefined }];
}

export class Routing {
  private readonly episodes = new Episodes<Denial>();
  /** What the episodes may be about, so that a success at something else need not be decoded. */
  private deniedTopics = new TopicSet();
  private deniedOthers = false;
  /** Node ids, by advertised address. */
  private brokers = new Map<string, number>();
  /** The address that Kaftap dialled for each advertised one. */
  private readonly dialled = new Map<string, string>();

  learnConnection({ connected, opened }: ConnectionHistory): void {
    if (connected && typeof opened?.nodeId === 'number')
      remember(this.dialled, connected.broker, connected.dialled, MAX_LISTENERS);
  }

  read(exchange: Exchange, { history, lookups }: Connection): void {
    const { response, hasError } = exchange;
    const { apiKey } = response.frame;
    const states = apiKey === API.Metadata || apiKey === API.FindCoordinator;
    if (apiKey === API.Metadata) this.learnBrokers(response.decoded.body);
    if (this.episodes.isEmpty && (!hasError || apiKey === API.Metadata)) return;
    if (!hasError && !states && !(this.episodes.isWorthChecking() && this.mayEnd(response, lookups.topics)))
      return;
    this.readAnswers(exchange, history, lookups.topics);
  }

  private readAnswers(exchange: Exchange, history: ConnectionHistory, topics: TopicNames): void {
    const { response } = exchange;
    const { apiKey } = response.frame;
    for (const answer of this.answersOf(exchange, topics)) {
      if (apiKey !== API.Metadata) this.readAnswer(answer, response, history);
      if (answer.stated !== undefined && answer.stated >= 0) this.readStatement(answer, response);
    }
  }

  /** The missing traffic may hold the success that made these routine. */
  readGap(): void {
    for (const episode of this.episodes.open()) if (!this.isFinding(episode)) this.episodes.delete(episode);
  }

  findings(): AnalyserFinding[] {
    const found = this.episodes.all().filter((episode) => this.isFinding(episode));
    const isAbsent = ({ detail }: Episode<Denial>): boolean =>
      detail.code === ERROR.COORDINATOR_NOT_AVAILABLE;
    const misled = found.filter((episode) => !isAbsent(episode));
    return [
      ...byCause(found.filter(isAbsent), ({ role }) => role.kind).map((cause) =>
        noCoordinatorFinding(cause, this.brokers.size),
      ),
      ...byCause(misled, ({ broker }) => this.sharedRoute(broker) ?? broker).map((cause) =>
        wrongBrokerFinding(cause, this.sharedRoute(cause[0].detail.broker)),
      ),
    ];
  }

  take(other: Routing): void {
    this.episodes.take(other.episodes);
    this.listDenied();
    if (this.brokers.size === 0) this.brokers = other.brokers;
    for (const [broker, dialled] of other.dialled) remember(this.dialled, broker, dialled, MAX_LISTENERS);
  }

  private noteDenied({ kind, name }: Role): void {
    if (kind === 'topic') this.deniedTopics.add(name);
    else this.deniedOthers = true;
  }

  private listDenied(): void {
    this.deniedTopics = new TopicSet();
    this.deniedOthers = false;
    for (const { detail } of this.episodes.all()) this.noteDenied(detail.role);
  }

  /** Whether a response without an error may be about an episode's role. */
  private mayEnd(response: LazyFrame, topics: TopicNames): boolean {
    if (!LEADER_APIS.includes(response.frame.apiKey)) return this.deniedOthers;
    // A scan cannot find a topic that has neither name nor id.
    return this.deniedTopics.has('') || response.namesAny(this.deniedTopics, topics);
  }

  private learnBrokers({ Brokers }: Struct): void {
    const brokers = asStructs(Brokers).slice(0, MAX_LISTENERS);
    if (brokers.length === 0) return;
    this.brokers = new Map(
      brokers.map(({ Host, Port, NodeId }) => [
        formatAddress({ host: asText(Host) ?? '', port: Number(Port) }),
        Number(NodeId),
      ]),
    );
  }

  /** Where a route sends this broker's connections, if that address also stands for another broker. */
  private sharedRoute(broker: string): string | undefined {
    const address = this.dialled.get(broker);
    if (address === undefined || address === broker) return undefined;
    const isShared = [...this.brokers.keys()].some(
      (other) => other !== broker && (this.dialled.get(other) ?? other) === address,
    );
    return isShared ? address : undefined;
  }

  private isFinding(episode: Episode<Denial>): boolean {
    const { code, broker, deniedAgain } = episode.detail;
    if (code === ERROR.REBOOTSTRAP_REQUIRED) return true;
    if (code === ERROR.COORDINATOR_NOT_AVAILABLE) return hasLasted(episode);
    return deniedAgain && (hasLasted(episode) || this.sharedRoute(broker) !== undefined);
  }

  private answersOf(exchange: Exchange, topics: TopicNames): Answer[] {
    const { response } = exchange;
    const { apiKey } = response.frame;
    if (apiKey === API.Metadata || LEADER_APIS.includes(apiKey)) return partitionAnswers(response, topics);
    if (apiKey !== API.ApiVersions) return coordinatorAnswers(exchange, topics);
    // From v5 on, a client may say which node it means to reach (KIP-1242).
    const expected = asNumber(exchange.request()?.decoded.body.NodeId) ?? -1;
    const code = asNumber(response.decoded.body.ErrorCode) ?? 0;
    const role: Role = { kind: 'broker', name: String(expected) };
    return expected < 0 ? [] : [{ role, code, stated: undefined }];
  }

  private readAnswer({ role, code }: Answer, { frame }: LazyFrame, history: ConnectionHistory): void {
    const { id, requestId, time, apiKey } = frame;
    if (code === 0) {
      // That FindCoordinator names a broker does not show that this broker will serve.
      for (const episode of this.episodesOf(role))
        if (
          involves(episode, history) &&
          (apiKey !== API.FindCoordinator || episode.detail.apiKey === apiKey)
        )
          this.end(episode, time);
      return;
    }
    const isAbsent = code === ERROR.COORDINATOR_NOT_AVAILABLE && role.kind !== 'topic';
    const denies =
      code === ERROR.NOT_LEADER_OR_FOLLOWER ||
      code === ERROR.NOT_COORDINATOR ||
      code === ERROR.REBOOTSTRAP_REQUIRED;
    if (!isAbsent && !denies) return;
    const broker = brokerOf(history);
    const node = history.opened?.nodeId ?? this.brokers.get(broker);
    const sign = { history, time, frames: [requestId, id].filter(Boolean) };
    const denial = { role, code, apiKey, broker, node, statement: undefined, deniedAgain: false };
    if (this.episodes.isEmpty || this.deniedTopics.size >= MAX_FOLLOWED_PARTITIONS) this.listDenied();
    this.noteDenied(role);
    const episode = this.episodes.add(
      `${nameOf(role)} ${isAbsent ? 'absent' : broker}`,
      sign,
      denial,
      nameOf(role),
    );
    if (episode.detail.statement !== undefined) episode.detail.deniedAgain = true;
  }

  /** After a denial, the cluster either names the same broker again or shows that the role has moved. */
  private readStatement({ role, stated }: Answer, { frame }: LazyFrame): void {
    for (const episode of this.episodesOf(role)) {
      const { detail } = episode;
      if (detail.code === ERROR.COORDINATOR_NOT_AVAILABLE) continue;
      // Packets show an IP address, which may match no advertised name. The client goes where it is told.
      detail.node ??= stated;
      if (detail.node === stated) detail.statement ??= frame.id;
      else if (!this.isFinding(episode)) this.episodes.delete(episode);
    }
  }

  private episodesOf(role: Role): Episode<Denial>[] {
    return this.episodes.about(nameOf(role)).filter(({ ended }) => !ended);
  }

  private end(episode: Episode<Denial>, time: number): void {
    const isRoutine =
      episode.detail.code !== ERROR.REBOOTSTRAP_REQUIRED && time - episode.firstTime <= RECOVERY_MS;
    if (isRoutine || !this.isFinding(episode)) this.episodes.delete(episode);
    else episode.ended = true;
  }
}
