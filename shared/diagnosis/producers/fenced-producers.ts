// A transactional producer whose epoch the coordinator has replaced: for a second producer with the same id, or
// because its transaction timed out.
import { counted, formatDuration } from '../../format.ts';
import { phrase, phrases } from '../../options/phrase.ts';
import { API } from '../../protocol/api-keys.ts';
import { ERROR, errorName } from '../../protocol/error-codes.ts';
import { apiName } from '../../protocol/schemas.ts';
import { asNumber, asText } from '../../protocol/value.ts';
import type { AnalyserFinding, Exchange, LazyFrame } from '../analyser.ts';
import { settingOf } from '../client-settings.ts';
import { type ConnectionHistory, clientName } from '../history.ts';
import type { Lookups } from '../update-history.ts';
import { quoted, sentences } from '../words.ts';
import { basisOf, type Episode, Episodes, involves, remember } from './episodes.ts';
import { writesOf } from './written-batches.ts';

const MAX_TRANSACTIONAL_IDS = 10_000;
const FENCING_CODES: readonly number[] = [ERROR.INVALID_PRODUCER_EPOCH, ERROR.PRODUCER_FENCED];

/** The InitProducerId of a producer that has just started. */
interface Start {
  history: ConnectionHistory;
  frame: number;
  /** Infinity while the coordinator is still aborting the earlier producer's transaction. */
  epoch: number;
  timeoutMs: number | undefined;
}

interface Fencing {
  id: string;
  apiKey: number;
  code: number;
  epoch: number | undefined;
  /** The latest start before the refusal. */
  start: Start | undefined;
}

function transactionalIdOf({ decoded: { body } }: LazyFrame): string | undefined {
  return asText(body.TransactionalId ?? body.V3AndBelowTransactionalId) || undefined;
}

function finding(episode: Episode<Fencing>): AnalyserFinding {
  const { id, apiKey, code, epoch, start } = episode.detail;
  const [history] = episode.histories;
  const rival = start && epoch !== undefined && start.epoch > epoch ? start : undefined;
  const from = rival?.history.opened?.client;
  const timeout = !rival && start?.timeoutMs ? `, now ${formatDuration(start.timeoutMs)}` : '';
  return {
    ...basisOf(episode),
    rule: 'producer-fenced',
    subject: { kind: 'producer', name: id },
    certainty: 'certain',
    explains: FENCING_CODES,
    summary: `The producer with transactional id ${quoted(id)} was fenced, so its transaction cannot commit.`,
    evidence: sentences(
      `${apiName(apiKey)} got ${errorName(code)}${epoch === undefined ? '' : ` at epoch ${epoch}`}${episode.count > 1 ? `, the first of ${counted(episode.count, 'refusal')}` : ''}.`,
      rival
        ? `Before that, client ${quoted(clientName(rival.history))}${from ? ` at ${quoted(from)}` : ''} had started another producer with the same id, on connection ${rival.history.connection}.`
        : 'The capture shows no other producer with that id. Either one runs elsewhere, or the transaction timed out.',
    ),
    fix: phrases(
      phrase`Give each running producer its own ${settingOf(history, 'transactionalId')}, and stop an old instance before its replacement starts.`,
      !rival &&
        phrase`If there is only one, commit sooner or raise ${settingOf(history, 'transactionTimeout')}${timeout}.`,
    ),
    frames: [...(rival ? [rival.frame] : []), ...episode.frames],
  };
}

export class FencedProducers {
  private readonly episodes = new Episodes<Fencing>();
  private readonly starts = new Map<string, Start>();

  read(exchange: Exchange, history: ConnectionHistory, lookups: Lookups): void {
    const { response, hasError } = exchange;
    const { apiKey, id: frame, requestId, time } = response.frame;
    const error = hasError && response.decoded.errors.find(({ code }) => FENCING_CODES.includes(code));
    const request = error || apiKey === API.InitProducerId ? exchange.request() : undefined;
    const id = request && transactionalIdOf(request);
    if (!request || !id) return;
    if (!error) {
      this.readInit(id, request, response, history);
      return;
    }
    const { body } = request.decoded;
    const epoch =
      asNumber(body.ProducerEpoch ?? body.V3AndBelowProducerEpoch) ??
      writesOf(request, lookups.topics)[0]?.batch?.producer?.epoch;
    const fencing = { id, apiKey, code: error.code, epoch, start: this.starts.get(id) };
    this.episodes.add(`fenced ${id}`, { history, time, frames: [requestId, frame] }, fencing);
  }

  findings(): AnalyserFinding[] {
    return this.episodes.all().map(finding);
  }

  take(other: FencedProducers): void {
    this.episodes.take(other.episodes);
    for (const [id, start] of other.starts) remember(this.starts, id, start, MAX_TRANSACTIONAL_IDS);
  }

  private readInit(id: string, request: LazyFrame, response: LazyFrame, history: ConnectionHistory): void {
    const { ErrorCode, ProducerEpoch } = response.decoded.body;
    const { ProducerId, TransactionTimeoutMs } = request.decoded.body;
    if (ErrorCode === 0)
      for (const episode of this.episodes.open()) {
        // The producer that did the fencing may finish its own start only now.
        const isRival = episode.detail.start?.epoch === Infinity && episode.detail.start.history === history;
        if (episode.detail.id === id && involves(episode, history) && !isRival) episode.ended = true;
      }
    // A running producer gives its id when it asks for a new epoch (KIP-360).
    const isNew = (asNumber(ProducerId) ?? -1) < 0;
    if (!isNew || (ErrorCode !== 0 && errorName(Number(ErrorCode)) !== 'CONCURRENT_TRANSACTIONS')) return;
    const epoch = ErrorCode === 0 ? Number(ProducerEpoch) : Infinity;
    const start = { history, frame: request.frame.id, epoch, timeoutMs: asNumber(TransactionTimeoutMs) };
    remember(this.starts, id, start, MAX_TRANSACTIONAL_IDS);
  }
}
