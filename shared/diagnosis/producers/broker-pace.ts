// Brokers that hold a client back: on purpose, under a quota, or by answering slowly.
import { counted, formatDuration } from '../../format.ts';
import { brokerSetting, phrase, phrases } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { AnalyserFinding, Exchange } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory, clientName } from '../history.ts';
import { plain, quoted } from '../words.ts';
import type { Connection } from './connection.ts';
import { basisOf, basisOfAll, byCause, type Cause, type Episode, Episodes, isQuiet } from './episodes.ts';

/** Less throttling than this, in all, delays nothing that anyone would notice. */
const NOTABLE_THROTTLE_MS = 100;
const SLOW_MS = 2000;
const SLOW_RESPONSES = 3;
/** So many quick responses in a row end a slow spell. */
const QUICK_RESPONSES = 10;

/** A broker answers these as soon as it can. It holds Fetch, joins and many administrative requests on purpose. */
const PROMPT_APIS = new Set<number>([
  ...[API.Produce, API.ListOffsets, API.Metadata, API.OffsetCommit, API.OffsetFetch, API.FindCoordinator],
  ...[API.Heartbeat, API.ConsumerGroupHeartbeat, API.AddPartitionsToTxn, API.AddOffsetsToTxn, API.EndTxn],
  API.TxnOffsetCommit,
]);

interface Delays {
  apiKey: number;
  totalMs: number;
  longestMs: number;
}

interface SlowSpell extends Delays {
  broker: string;
  quickSince: number;
}

function addDelay(delays: Delays, milliseconds: number): void {
  delays.totalMs += milliseconds;
  delays.longestMs = Math.max(delays.longestMs, milliseconds);
}

function throttleFinding(episode: Episode<Delays>): AnalyserFinding {
  const { apiKey, totalMs, longestMs } = episode.detail;
  const [history] = episode.histories;
  const rate = brokerSetting(apiKey === API.Produce ? 'producer_byte_rate' : 'consumer_byte_rate');
  return {
    ...basisOf(episode),
    rule: 'quota-throttled',
    subject: { kind: 'broker', name: brokerOf(history) },
    severity: 'warning',
    certainty: 'certain',
    summary: `A quota slows the ${apiName(apiKey)} requests of client ${quoted(clientName(history))}.`,
    evidence: `The broker set a throttle time in ${counted(episode.count, 'response')}: up to ${formatDuration(longestMs)}, and ${formatDuration(totalMs)} in all. Such a response has no error and, since Kafka 2.0, comes at once. The wait follows it, so latency does not show it.`,
    fix: phrase`Raise the ${rate} or ${brokerSetting('request_percentage')} quota of this user or client id, or move fewer bytes, as by compression. Clients with the same user and id share a quota. On a hosted service, check the plan's throughput limit.`,
    command:
      'kafka-configs.sh --bootstrap-server BROKER --describe --entity-type users; kafka-configs.sh --bootstrap-server BROKER --describe --entity-type clients',
  };
}

function slowFinding(episodes: Cause<SlowSpell>): AnalyserFinding {
  const [first] = episodes;
  const { broker } = first.detail;
  const [history] = first.histories;
  const spells = episodes.map(
    ({ count, detail }) =>
      `${count} to ${apiName(detail.apiKey)} took up to ${formatDuration(detail.longestMs)}`,
  );
  const writes = episodes.some(({ detail }) => detail.apiKey === API.Produce);
  return {
    ...basisOfAll(episodes),
    rule: 'slow-broker',
    subject: { kind: 'broker', name: broker },
    severity: 'warning',
    certainty: 'likely',
    summary: `${plain(broker)} takes seconds to answer.`,
    evidence: `Of its responses, ${spells.join(', and ')}. That leaves out any wait behind an earlier request or a quota. A slow network looks the same.`,
    fix: phrases(
      "Check the broker's load, disks and garbage collection, and the network on the way to it.",
      writes &&
        phrase`A write that waits for all replicas is as slow as the slowest follower. Until it is mended, keep ${settingOf(history, 'requestTimeout')} above these times.`,
    ),
  };
}

export class BrokerPace {
  private readonly throttles = new Episodes<Delays>();
  private readonly slow = new Episodes<SlowSpell>();

  read(exchange: Exchange, connection: Connection): void {
    const { apiKey, time } = exchange.response.frame;
    const { history, freeAt } = connection;
    // A broker takes a connection's requests one at a time, so none can have taken longer than this.
    const maySlow = time - freeAt >= SLOW_MS && PROMPT_APIS.has(apiKey);
    const { throttleMs } = exchange.response;
    connection.freeAt = time + throttleMs;
    if (throttleMs > 0 || maySlow) this.readDelay(exchange, history, freeAt);
    else if (!this.slow.isEmpty) this.addQuick(apiKey, brokerOf(history), time);
  }

  /** For a response that is throttled, or that may be a slow one. */
  private readDelay(exchange: Exchange, history: ConnectionHistory, freeAt: number): void {
    const { frame, throttleMs } = exchange.response;
    const { apiKey, time, id, requestId } = frame;
    const movesRecords = apiKey === API.Produce || apiKey === API.Fetch || apiKey === API.ShareFetch;
    if (throttleMs > 0 && movesRecords && frame.notes?.fault?.action !== 'throttle') {
      const sign = { history, time: time + throttleMs, frames: [id] };
      const name = `throttle ${apiKey} ${history.clientId}`;
      addDelay(this.throttles.add(name, sign, { apiKey, totalMs: 0, longestMs: 0 }).detail, throttleMs);
    }
    if (throttleMs > 0) return;
    const tookMs = time - Math.max(freeAt, exchange.request()?.frame.time ?? time);
    if (tookMs < SLOW_MS) {
      if (!this.slow.isEmpty) this.addQuick(apiKey, brokerOf(history), time);
      return;
    }
    const broker = brokerOf(history);
    const sign = { history, time, frames: [requestId, id] };
    const spell = { apiKey, broker, totalMs: 0, longestMs: 0, quickSince: 0 };
    const { detail } = this.slow.add(`slow ${apiKey} ${broker}`, sign, spell);
    addDelay(detail, tookMs);
    detail.quickSince = 0;
  }

  endQuiet(history: ConnectionHistory, time: number, apiKey: number): void {
    this.throttles.endQuiet(history, time, (detail) => detail.apiKey === apiKey);
  }

  findings(): AnalyserFinding[] {
    const throttles = this.throttles.all().filter(({ detail }) => detail.totalMs >= NOTABLE_THROTTLE_MS);
    const slow = this.slow.all().filter(({ count }) => count >= SLOW_RESPONSES);
    return [...throttles.map(throttleFinding), ...byCause(slow, ({ broker }) => broker).map(slowFinding)];
  }

  take(other: BrokerPace): void {
    this.throttles.take(other.throttles);
    this.slow.take(other.slow);
  }

  private addQuick(apiKey: number, broker: string, time: number): void {
    if (!this.slow.isWorthChecking()) return;
    for (const episode of this.slow.open()) {
      const { detail } = episode;
      if (detail.apiKey !== apiKey || detail.broker !== broker) continue;
      if (++detail.quickSince < QUICK_RESPONSES && !isQuiet(episode, time)) continue;
      if (episode.count < SLOW_RESPONSES) this.slow.delete(episode);
      else episode.ended = true;
    }
  }
}
