// The wording of the findings on refused writes.
import { counted, formatBytes } from '../../format.ts';
import { brokerSetting, phrase, type Text } from '../../options/phrase.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import type { ConnectionHistory } from '../history.ts';
import { quoted, sentences, shellWord } from '../words.ts';
import { basisOf, type Episode } from './episodes.ts';
import type { Write } from './written-batches.ts';

export type RefusalRule = 'record-too-large' | 'record-rejected' | 'not-enough-replicas' | 'sequence-broken';

/** The first refused write of an episode, and what has become of them all. */
export interface Refusal {
  rule: RefusalRule;
  code: number;
  codes: Set<number>;
  write: Write;
  requestBytes: number | undefined;
  /** The broker's own words. */
  text: string | undefined;
  replicas: { all: number[]; inSync: number[]; frame: number } | undefined;
  /** Those that have accepted no write since they refused one. */
  partitions: Set<number>;
  /** The identities of the refused batches that no retry has stored. */
  unstored: Set<string>;
}

interface Wording {
  summary: string;
  /** Follows the sentence that counts the refusals. */
  evidence: string | undefined;
  fix: Text;
  command?: string;
}

function describeTopic(topic: string): string {
  return `kafka-configs.sh --bootstrap-server BROKER --describe --all --topic ${shellWord(topic)}`;
}

function tooLarge({ code, write, requestBytes }: Refusal, history: ConnectionHistory): Wording {
  const { batch, records = 0, topic } = write;
  const limit =
    code === ERROR.MESSAGE_TOO_LARGE
      ? phrase`${brokerSetting('max.message.bytes')}, whose default is the broker's ${brokerSetting('message.max.bytes')}`
      : brokerSetting('segment.bytes');
  const shrink =
    records === 1
      ? 'Make the record smaller or compress it'
      : phrase`Keep ${settingOf(history, 'maxBatchSize')} within the limit`;
  return {
    summary: `A batch is larger than topic ${quoted(topic)} allows.`,
    evidence: batch
      ? `The first had ${counted(records, 'record')} in ${counted(batch.size, 'byte')}.`
      : requestBytes === undefined
        ? undefined
        : `The first came in a request of ${formatBytes(requestBytes)}.`,
    fix: phrase`${shrink}, or raise the topic's ${limit}. The limit applies to a whole batch, after compression.`,
    command: describeTopic(topic),
  };
}

function whyRejected({ code, text = '' }: Refusal): Text {
  if (/without key/i.test(text))
    return phrase`Give every record a key, or take \`compact\` out of the topic's ${brokerSetting('cleanup.policy')}.`;
  if (code === ERROR.INVALID_TIMESTAMP)
    return phrase`Check the producer's clock, and that it gives timestamps in milliseconds. The topic's ${brokerSetting('message.timestamp.before.max.ms')} and ${brokerSetting('message.timestamp.after.max.ms')} set the range.`;
  return phrase`Correct the records, or the topic's rules for them. A topic whose ${brokerSetting('cleanup.policy')} has \`compact\` needs a key on each. Otherwise suspect a broker that validates schemas, or damage to the batch on its way.`;
}

function rejected(refusal: Refusal): Wording {
  return {
    summary: `Topic ${quoted(refusal.write.topic)} rejects records as invalid.`,
    evidence: 'One invalid record fails its whole batch.',
    fix: whyRejected(refusal),
    command: describeTopic(refusal.write.topic),
  };
}

function tooFewReplicas({ write, replicas, codes }: Refusal): Wording {
  const lagging = replicas?.all.filter((id) => !replicas.inSync.includes(id)) ?? [];
  const minimum = brokerSetting('min.insync.replicas');
  return {
    summary: `Topic ${quoted(write.topic)} has too few in-sync replicas to take writes.`,
    evidence: sentences(
      replicas &&
        `Metadata lists ${replicas.inSync.length} of ${counted(replicas.all.length, 'replica')} of partition ${write.partition} as in sync (replicas: ${replicas.all.join(', ')}; in sync: ${replicas.inSync.join(', ') || 'none'}).`,
      codes.has(ERROR.NOT_ENOUGH_REPLICAS_AFTER_APPEND) &&
        'A batch refused after the append is on the leader, so a retry without idempotence repeats it.',
    ),
    fix:
      lagging.length > 0
        ? phrase`Bring broker ${lagging.join(' or ')} back into sync. Lowering the topic's ${minimum} also lets writes through, with fewer copies.`
        : phrase`Compare the topic's ${minimum} with its number of replicas: lower the one or raise the other. If there are enough, look for a broker that is down or lags.`,
    command: `kafka-topics.sh --bootstrap-server BROKER --describe --topic ${shellWord(write.topic)}`,
  };
}

function sequenceBroken({ code, write }: Refusal): Wording {
  const producer = write.batch?.producer;
  return {
    summary: `The broker and an idempotent producer disagree on what it has written to topic ${quoted(write.topic)}.`,
    evidence:
      producer &&
      `The first was from producer id ${producer.id}, epoch ${producer.epoch}, at sequence ${producer.sequence}.`,
    fix:
      code === ERROR.UNKNOWN_PRODUCER_ID
        ? phrase`The broker has forgotten this producer. Create a new one, and keep the topic's ${brokerSetting('retention.ms')} and the broker's ${brokerSetting('producer.id.expiration.ms')} above its longest pause.`
        : phrase`If the client does not recover, create a new producer. An earlier batch failed, or the broker lost one that it had acknowledged: check the topic for missing records, and its ${brokerSetting('unclean.leader.election.enable')} and ${brokerSetting('min.insync.replicas')}.`,
  };
}

const WORDINGS: Record<RefusalRule, (refusal: Refusal, history: ConnectionHistory) => Wording> = {
  'record-too-large': tooLarge,
  'record-rejected': rejected,
  'not-enough-replicas': tooFewReplicas,
  'sequence-broken': sequenceBroken,
};

export function refusalFinding(episode: Episode<Refusal>): AnalyserFinding {
  const { detail, count, ended, frames, histories } = episode;
  const { rule, code, codes, text, write, unstored, replicas } = detail;
  const wording = WORDINGS[rule](detail, histories[0]);
  const retried = ended && unstored.size === 0;
  return {
    ...basisOf(episode),
    ...wording,
    rule,
    subject: { kind: 'topic', name: write.topic },
    // A retry under a new epoch succeeds even if the broker lost an earlier batch.
    severity: retried && rule !== 'sequence-broken' ? 'warning' : 'error',
    certainty: 'certain',
    explains: [...codes],
    evidence: sentences(
      `The broker refused ${counted(count, 'batch', 'batches')} with ${errorName(code)}${text ? `, saying ${quoted(text, 300)}` : ''}.`,
      wording.evidence,
      retried && 'The client sent the records again, and they were stored.',
    ),
    frames: [...frames, ...(replicas ? [replicas.frame] : [])].sort((one, other) => one - other),
  };
}
