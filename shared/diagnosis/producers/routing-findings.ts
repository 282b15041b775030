// The wording of the findings on requests that never find their broker.
import { counted, formatDuration } from '../../format.ts';
import { brokerSetting, kaftapOption, phrase, type Text } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { AnalyserFinding } from '../analyser.ts';
import type { Subject } from '../findings.ts';
import { plain, quoted, sentences } from '../words.ts';
import { basisOfAll, type Cause } from './episodes.ts';

/** What a broker is asked to be: a partition's leader, the coordinator of a group or producer, or a given node. */
export interface Role extends Subject {
  partition?: number;
}

export interface Denial {
  role: Role;
  code: number;
  apiKey: number;
  /** The advertised address that the client asked, and its node id. */
  broker: string;
  node: number | undefined;
  /** A response that gave this node the role even after it had denied it. */
  statement: number | undefined;
  /** Whether it denied the role again after that. */
  deniedAgain: boolean;
}

/** The default replication factor of Kafka's internal topics. */
const DEFAULT_REPLICAS = 3;

function roleInWords({ kind, name, partition }: Role): string {
  if (kind === 'topic') return `the leader of partition ${partition} of ${quoted(name)}`;
  if (kind === 'broker') return `broker ${name} of this cluster`;
  return `the coordinator of ${kind === 'group' ? 'group' : 'transactional id'} ${quoted(name)}`;
}

function denialsInWords([{ count, firstTime, lastTime, detail }]: Cause<Denial>): string {
  const often = count > 1 ? ` ${counted(count, 'time')} in ${formatDuration(lastTime - firstTime)}` : '';
  return `${apiName(detail.apiKey)} got ${errorName(detail.code)}${often}`;
}

function basisOfDenials(
  cause: Cause<Denial>,
): ReturnType<typeof basisOfAll> & Pick<AnalyserFinding, 'severity' | 'explains'> {
  const basis = basisOfAll(cause);
  const explains = [...new Set(cause.map(({ detail }) => detail.code))];
  return { ...basis, severity: basis.resolved ? 'warning' : 'error', explains };
}

/** `route` is the address to which Kaftap's routes send several brokers' connections, if they do. */
export function wrongBrokerFinding(cause: Cause<Denial>, route: string | undefined): AnalyserFinding {
  const [{ detail, frames }] = cause;
  const { role, broker, code, statement } = detail;
  const address = plain(broker);
  return {
    ...basisOfDenials(cause),
    rule: 'wrong-broker',
    subject: { kind: 'broker', name: route ?? broker },
    certainty: route || code === ERROR.REBOOTSTRAP_REQUIRED ? 'certain' : 'likely',
    summary: route
      ? `Kaftap's routes lead several brokers' addresses to the one broker at ${plain(route)}.`
      : `${address} leads to another broker than the one that the cluster advertises there.`,
    evidence: sentences(
      `The cluster gives ${address} as ${roleInWords(role)}, but there ${denialsInWords(cause)}.`,
      statement !== undefined && 'Asked again, the cluster named the same broker.',
      route && `Kaftap dialled ${plain(route)} for it.`,
    ),
    fix: route
      ? phrase`Give each broker a ${kaftapOption('routes')} to an address that reaches that broker alone, such as a port forward of its own.`
      : phrase`Give each broker an address in ${brokerSetting('advertised.listeners')} that reaches that broker alone. A load balancer, Kubernetes service or port forward that several brokers share serves only for the first connection.`,
    frames: [...new Set([...frames, statement ?? []].flat())],
  };
}

function coordinatorFix(isGroup: boolean, brokers: number, topic: string): Text {
  const prefix = isGroup ? 'offsets.topic' : 'transaction.state.log';
  const alsoMinimum = isGroup ? '' : phrase` and ${brokerSetting('transaction.state.log.min.isr')}`;
  if (brokers > 0 && brokers < DEFAULT_REPLICAS)
    return phrase`Set ${brokerSetting(`${prefix}.replication.factor`)}${alsoMinimum} to ${String(brokers)} on the brokers and restart them, or start more brokers. The default is ${String(DEFAULT_REPLICAS)} replicas, and Kafka does not create \`${topic}\` with fewer.`;
  return phrase`Check that \`${topic}\` exists, and that each of its partitions has a leader and as many in-sync replicas as its ${brokerSetting('min.insync.replicas')}. Every broker must also have the listener that this client uses.`;
}

/** `brokers` is how many the latest Metadata listed, or 0 if there was none. */
export function noCoordinatorFinding(cause: Cause<Denial>, brokers: number): AnalyserFinding {
  const { role, apiKey } = cause[0].detail;
  const isGroup = role.kind === 'group';
  const topic = isGroup ? '__consumer_offsets' : '__transaction_state';
  return {
    ...basisOfDenials(cause),
    rule: 'no-coordinator',
    subject: { kind: role.kind, name: role.name },
    certainty: 'certain',
    summary: isGroup
      ? 'No group coordinator is available, so the client can neither join its group nor commit offsets.'
      : 'No transaction coordinator is available, so the producer cannot use transactions.',
    evidence: sentences(
      `In search of ${roleInWords(role)}, ${denialsInWords(cause)}.`,
      cause.length > 1 && `The same happened to ${counted(cause.length - 1, 'other')}.`,
      brokers > 0 && `Metadata lists ${counted(brokers, 'broker')}.`,
    ),
    // If a coordinator was named, its topic exists, however few brokers are left.
    fix: coordinatorFix(isGroup, apiKey === API.FindCoordinator ? brokers : 0, topic),
    command: `kafka-topics.sh --bootstrap-server BROKER --describe --topic ${topic}`,
  };
}
