// Producers that work, but pay for a request or a whole client for each record.

import type { CloseEvent } from '../../capture/events.ts';
import { counted, formatDuration } from '../../format.ts';
import { LARGE_FRAME_BYTES, MAX_LISTENERS } from '../../limits.ts';
import { phrase } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { type AnalyserFinding, LazyFrame } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory, clientName } from '../history.ts';
import { quoted } from '../words.ts';
import type { Connection } from './connection.ts';
import { basisOf, type Episode, Episodes } from './episodes.ts';
import { recordsIn } from './written-batches.ts';

const TINY_RUN = 200;
/** The requests of another kind that a run may hold. */
const MAX_OTHERS = 20;
const QUICK_MS = 100;
const MAX_SKIP = 10_000;
const TINY_CHECK_MS = 5000;

const SHORT_LIFE_MS = 10_000;
const FEW_RECORDS = 2;
const MANY_CLIENTS = 20;
/** Clients that come further apart than this, as from a scheduled job, cost nothing worth a finding. */
const CLIENT_INTERVAL_MS = 5000;

function tinyFinding(episode: Episode<{ tookMs: number }>): AnalyserFinding {
  const [history] = episode.histories;
  return {
    ...basisOf(episode),
    rule: 'tiny-batches',
    subject: { kind: 'producer', name: clientName(history) },
    severity: 'warning',
    certainty: 'likely',
    summary: 'The producer sends each record in a request of its own, which limits its throughput.',
    evidence: `One connection carried ${TINY_RUN} Produce requests of one record each in ${formatDuration(episode.detail.tookMs)}.`,
    fix: phrase`Do not wait for each record, or flush, before sending the next. Then raise ${settingOf(history, 'linger')}, so that records share a batch.`,
  };
}

function clientsFinding(episode: Episode<unknown>): AnalyserFinding {
  const { histories, count, firstTime, lastTime } = episode;
  const name = clientName(histories[0]);
  return {
    ...basisOf(episode),
    rule: 'client-per-message',
    subject: { kind: 'producer', name },
    severity: 'warning',
    certainty: 'likely',
    summary: 'The application creates a new producer for each record or two.',
    evidence: `In ${formatDuration(lastTime - firstTime)}, ${counted(count, 'connection')} of clients such as ${quoted(name)} opened, wrote at most ${FEW_RECORDS} records and closed.`,
    fix: 'Create one producer when the application starts, share it, and close it at exit. Each new one pays for connections, a login and Metadata before its first record.',
  };
}

export class WastefulWrites {
  private readonly tiny = new Episodes<{ tookMs: number }>();
  /** The detail is the brokers that they reached. */
  private readonly shortLived = new Episodes<Set<string>>();

  readProduce(request: LazyFrame, connection: Connection): void {
    const { id, time } = request.frame;
    const isQuick = time - connection.lastProduceTime <= QUICK_MS;
    connection.lastProduceTime = time;
    if (++connection.produces <= FEW_RECORDS) connection.firstProduces.push(id);
    if (connection.skip-- > 0 || time < (connection.nextTinyCheck ?? 0)) return;
    this.extendRun(request, isQuick, connection);
  }

  private extendRun(request: LazyFrame, isQuick: boolean, connection: Connection): void {
    const { id, time, size } = request.frame;
    const isTiny =
      isQuick && size <= LARGE_FRAME_BYTES && recordsIn(request, connection.lookups.topics) === 1;
    const { run, history } = connection;
    if (isTiny && run.tiny++ === 0) Object.assign(run, { firstFrame: id, firstTime: time, others: 0 });
    if (isTiny && run.tiny >= TINY_RUN) {
      const sign = { history, time, frames: [run.firstFrame, id] };
      this.tiny.add(`tiny ${history.clientId}`, sign, { tookMs: time - run.firstTime });
      connection.nextTinyCheck = time + TINY_CHECK_MS;
      run.others = 0;
    }
    if (isTiny || ++run.others <= MAX_OTHERS) return;
    // Counting records takes time, so a busy producer whose run fails is left alone for longer each time.
    if (isQuick || run.tiny > 0) {
      connection.skip = connection.nextSkip;
      connection.nextSkip = Math.min(MAX_SKIP, connection.nextSkip * 2);
    }
    Object.assign(run, { tiny: 0, others: 0 });
  }

  readClose({ by, time }: CloseEvent, connection: Connection): void {
    const { history, lookups, produces, firstProduces } = connection;
    const lifeMs = time - (history.opened?.time ?? -Infinity);
    const gaveUp = history.unanswered.some(({ apiKey }) => apiKey === API.Produce);
    if (by !== 'client' || history.gap || gaveUp || lifeMs > SHORT_LIFE_MS) return;
    if (produces === 0 || produces > FEW_RECORDS || connection.wasRefused) return;
    const frames = firstProduces.flatMap((id) => lookups.frame(id) ?? []);
    const records = frames.reduce(
      (total, frame) => total + recordsIn(new LazyFrame(frame), lookups.topics),
      0,
    );
    if (records > FEW_RECORDS) return;
    // Java and kafka-python number their producers, as in `producer-17`.
    const name = `clients ${history.clientId?.replace(/\d+$/, '')}`;
    for (const episode of this.shortLived.all())
      if (!isMany(episode) && time - episode.lastTime > CLIENT_INTERVAL_MS) this.shortLived.delete(episode);
    const { detail } = this.shortLived.add(name, { history, time, frames: firstProduces }, new Set());
    if (detail.size < MAX_LISTENERS) detail.add(brokerOf(history));
  }

  endQuiet(history: ConnectionHistory, time: number): void {
    this.tiny.endQuiet(history, time);
    this.shortLived.endQuiet(history, time);
  }

  findings(): AnalyserFinding[] {
    return [...this.tiny.all().map(tinyFinding), ...this.shortLived.all().filter(isMany).map(clientsFinding)];
  }

  take(other: WastefulWrites): void {
    this.tiny.take(other.tiny);
    this.shortLived.take(other.shortLived);
  }
}

/** One client that writes a record to each of many brokers also has many connections, but only one to each. */
function isMany({ count, detail }: Episode<Set<string>>): boolean {
  return count >= MANY_CLIENTS && count >= 3 * detail.size;
}
