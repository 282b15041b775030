// A topic that does not exist, and one that exists only because a consumer asked for it.
import { counted, formatDuration } from '../../format.ts';
import { brokerSetting, phrase, phrases } from '../../options/phrase.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import { RECOVERY_MS } from '../../protocol/routine-errors.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import { clientName } from '../history.ts';
import { frameIds, quoted, sentences } from '../words.ts';
import { LONG_WAIT_MS } from './follow-fetches.ts';
import { nearName } from './near-name.ts';
import { type Absence, type Consumption, connectionsOf, lengthOf, type Topic } from './state.ts';

/** A topic that is being created is known to every broker sooner than this. */
const LONG_ABSENCE_MS = 5000;
/** Each search for a near name walks all topics. */
const MAX_SUGGESTIONS = 20;

/** What is worked out once for all of a cluster's topics. */
export class TopicFindings {
  private readonly state: Consumption;
  private connected: Set<string> | undefined;
  private suggestions = 0;

  constructor(state: Consumption) {
    this.state = state;
  }

  *of(name: string, topic: Topic): Generator<AnalyserFinding> {
    for (const [client, absence] of topic.absences) {
      const finding =
        this.missing(name, topic, client, absence) ?? this.autoCreated(name, topic, client, absence);
      if (finding)
        yield { ...finding, key: familyOf(absence.first.history).name, subject: { kind: 'topic', name } };
    }
  }

  private suggestion(name: string): string | undefined {
    if (this.suggestions++ >= MAX_SUGGESTIONS) return undefined;
    const existing = [...this.state.topics].flatMap(([other, { exists }]) => (exists ? other : []));
    const near = nearName(name, existing);
    return near && `This cluster has ${quoted(near)}: is that the topic that you mean?`;
  }

  /** Whether the client closed all its connections after a refusal that leaves no hope of the topic. */
  private gaveUp(client: string, { count, mayCreate, last }: Absence): boolean {
    if (this.state.gap || (mayCreate && count < 3)) return false;
    // One that asked once and went on to create topics only wanted to know whether this one exists.
    if (count === 1 && (this.state.lastCreation.get(client) ?? 0) > last.id) return false;
    this.connected ??= new Set([...this.state.links.keys()].map(clientName));
    return !this.connected.has(client);
  }

  private missing(name: string, topic: Topic, client: string, absence: Absence): AnalyserFinding | undefined {
    const { first, last, found, count, mayCreate } = absence;
    // A client that deletes a topic asks for it until it is gone, and one that creates a topic may ask first.
    if (topic.deletedBy === client) return undefined;
    const persisted = lengthOf(absence) >= LONG_ABSENCE_MS;
    // A test's teardown may delete a topic just before it closes the clients that use it.
    if (!persisted && topic.deletedBy !== undefined) return undefined;
    if (!persisted && (found || !this.gaveUp(client, absence))) return undefined;
    if (found && mayCreate && found.time - first.time < RECOVERY_MS) return undefined;
    const times = count > 1 ? `${counted(count, 'time')} in ${formatDuration(lengthOf(absence))}` : 'once';
    return {
      rule: 'topic-missing',
      severity: found ? 'warning' : 'error',
      resolved: found !== undefined,
      certainty: persisted ? 'certain' : 'likely',
      explains: [ERROR.UNKNOWN_TOPIC_OR_PARTITION, ERROR.UNKNOWN_TOPIC_ID],
      summary: `The cluster has no topic ${quoted(name)}.`,
      evidence: sentences(
        `Metadata answered UNKNOWN_TOPIC_OR_PARTITION ${times}.`,
        topic.deletedBy !== undefined && `Client ${quoted(topic.deletedBy)} deleted the topic.`,
        found && `The topic was there ${formatDuration(found.time - first.time)} after the first refusal.`,
        !found && !persisted && 'The client then closed its connections.',
      ),
      fix: found
        ? 'Create the topic before the client starts.'
        : phrases(
            this.suggestion(name),
            phrase`Check the topic's name, and that ${settingOf(first.history, 'bootstrap')} leads to the right cluster. If both are right, create the topic.`,
            mayCreate &&
              persisted &&
              phrase`The client let the broker create it, but the broker did not: ${brokerSetting('auto.create.topics.enable')} may be off.`,
          ),
      command: found ? undefined : 'kafka-topics.sh --bootstrap-server BROKER --list',
      frames: frameIds(first, last, found),
      histories: connectionsOf(first, last),
    };
  }

  private autoCreated(
    name: string,
    topic: Topic,
    client: string,
    absence: Absence,
  ): AnalyserFinding | undefined {
    const { first, found, mayCreate } = absence;
    const reader = topic.readers.get(client);
    // A gap may hide a CreateTopics.
    if (!found || !mayCreate || topic.createdOnPurpose || this.state.gap || !reader?.wait) return undefined;
    if (found.time - first.time >= RECOVERY_MS || lengthOf(reader.wait) < LONG_WAIT_MS) return undefined;
    const positions = [...reader.positions.values()];
    const isEmpty = positions.every(({ highWatermark }) => highWatermark <= 0);
    if (!isEmpty && !reader.firstRecord) return undefined;
    return {
      rule: 'topic-auto-created',
      severity: 'warning',
      resolved: reader.firstRecord !== undefined,
      certainty: 'likely',
      summary: `The consumer's own request created the topic ${quoted(name)}, and it waits there for records.`,
      evidence: sentences(
        `Its Metadata request allowed the broker to create the topic, which was unknown then and there ${formatDuration(found.time - first.time)} later.`,
        `It fetched for ${formatDuration(lengthOf(reader.wait))} without a record.`,
        reader.firstRecord ? 'Then records came.' : 'The high watermark is 0.',
      ),
      fix: phrases(
        this.suggestion(name),
        phrase`Check the topic's name against the producer's. If it is a typo, delete the empty topic. To get an error in place of a new topic, set ${settingOf(first.history, 'noAutoCreate')}.`,
      ),
      frames: frameIds(first, found, reader.wait.first, reader.firstRecord),
      histories: connectionsOf(first, reader.wait.last),
    };
  }
}
