// Connections that are closed, one after another, on their first request of some API. One close is routine, as when
// a broker restarts, and so is one on a connection where that API has worked.
import { counted, formatDuration } from '../../format.ts';
import { brokerSetting, phrase, phrases } from '../../options/phrase.ts';
import { API, isLoginApi } from '../../protocol/api-keys.ts';
import { RECOVERY_MS } from '../../protocol/routine-errors.ts';
import { apiName } from '../../protocol/schemas.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { brokerOf, type ConnectionHistory } from '../history.ts';
import { RULES } from '../rule.ts';
import { plain } from '../words.ts';
import { basisOfAll, byCause, type Cause, Episodes, hasLasted, involves } from './episodes.ts';

interface Drop {
  apiKey: number;
  broker: string;
}

const nameOf = (history: ConnectionHistory, apiKey: number): string => `${apiKey} ${brokerOf(history)}`;

function finding(episodes: Cause<Drop>): AnalyserFinding {
  const [{ detail, count, firstTime, lastTime }] = episodes;
  const [api, others] = [apiName(detail.apiKey), episodes.length - 1];
  const basis = basisOfAll(episodes);
  return {
    ...basis,
    rule: 'connection-dropped',
    // A rule with a stage has said why the connection ended, as for a missing login.
    followsFrom: ({ rule }) => RULES[rule][1] !== null || rule === 'acks0-write-lost',
    subject: { kind: 'broker', name: detail.broker },
    severity: basis.resolved ? 'warning' : 'error',
    certainty: 'certain',
    summary: `Each time that the client sends ${api}, its connection is closed in place of an answer.`,
    evidence: `In ${formatDuration(lastTime - firstTime)}, ${counted(count, 'connection')} in a row to ${plain(detail.broker)} ended from the broker's side on their first ${api}.${others > 0 ? ` It is the same with ${counted(others, 'more broker')}.` : ''}`,
    fix: phrases(
      "Look in the broker's log at the time of these frames. If it says nothing, a firewall, proxy or load balancer on the way closes them: check its size limits and idle timeout.",
      detail.apiKey === API.Produce &&
        phrase`A broker also closes on a request above its ${brokerSetting('socket.request.max.bytes')}.`,
    ),
  };
}

export class DroppedConnections {
  private readonly episodes = new Episodes<Drop>();

  readClose(history: ConnectionHistory): void {
    const { close, unanswered, used, gap, injected } = history;
    const request = unanswered.find(({ apiKey }) => apiKey !== API.ApiVersions);
    if (close?.by !== 'broker' || !request || gap || injected) return;
    const { apiKey, id } = request;
    if (isLoginApi(apiKey) || used.has(apiKey)) return;
    const sign = { history, time: close.time, frames: [id] };
    this.episodes.add(nameOf(history, apiKey), sign, { apiKey, broker: brokerOf(history) });
  }

  /** Must get at least each connection's first response of each API. */
  readResponse(history: ConnectionHistory, apiKey: number, time: number): void {
    for (const episode of this.episodes.isEmpty ? [] : this.episodes.about(nameOf(history, apiKey))) {
      if (episode.ended || !involves(episode, history)) continue;
      if (hasLasted(episode) && time - episode.firstTime > RECOVERY_MS) episode.ended = true;
      else this.episodes.delete(episode);
    }
  }

  /** The missing traffic may hold the answer that made these routine. */
  readGap(): void {
    for (const episode of this.episodes.open()) if (!hasLasted(episode)) this.episodes.delete(episode);
  }

  findings(): AnalyserFinding[] {
    return byCause(this.episodes.all().filter(hasLasted), ({ apiKey }) => String(apiKey)).map(finding);
  }

  take(other: DroppedConnections): void {
    this.episodes.take(other.episodes);
  }
}
