// Scripts a series of short connections, for tests of what one says about another.
import type { Recorder } from '../../shared/capture/recorder.ts';
import { Observer } from '../../shared/observer/observer.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import { writeMessage } from '../../shared/protocol/writer.ts';
import { ALERT } from '../../shared/tls/alerts.ts';
import { newSecretIds } from '../capture/secret-ids.ts';
import { layoutNamed, response } from './messages.ts';
import { REPLAY_START } from './recordings.ts';

interface Visit {
  login: 'accepted' | 'refused' | 'no TLS' | 'unreachable';
  client?: string;
  user?: string;
  host?: string;
  broker?: string;
  /** Where a route led the dial. */
  dialled?: string;
  staysOpen?: boolean;
}

/** One connection for each visit, numbered from 1, ten seconds apart. */
export function connectInTurn(visits: Visit[], recorder: Recorder): void {
  for (const [index, visit] of visits.entries()) {
    const { login, client = 'billing', user = 'alice', host = '10.0.0.1', broker = 'kafka-1:9092' } = visit;
    const [connection, time] = [index + 1, REPLAY_START + index * 10_000];
    recorder.event({ type: 'open', time, connection, broker, client: `${host}:40000`, nodeId: null });
    const dial = { time, connection, broker, dialled: visit.dialled ?? broker };
    if (login === 'unreachable')
      recorder.event({ type: 'dial-failed', ...dial, code: 'ECONNREFUSED', message: 'refused' });
    else recorder.event({ type: 'connected', ...dial });
    const observer = new Observer({ connection, recorder, identify: newSecretIds() });
    const exchange = (api: string, CorrelationId: number, body: Struct, answer?: Struct): void => {
      const layout = layoutNamed(api, 1, 'request');
      const header = { RequestApiKey: layout.apiKey, RequestApiVersion: 1, CorrelationId, ClientId: client };
      observer.receive('client', writeMessage({ header, body }, layout), time);
      if (answer) observer.receive('broker', response(api, 1, answer, CorrelationId), time);
    };
    if (login === 'unreachable') exchange('ApiVersions', 1, {});
    else if (login === 'no TLS') {
      const step = { type: 'tls', time, connection, leg: 'relayed' } as const;
      recorder.event({ ...step, from: 'client', step: 'client-hello' });
      recorder.event({ ...step, from: 'broker', step: 'server-hello' });
      recorder.event({ ...step, from: 'client', step: 'alert', alert: ALERT.unknown_ca });
    } else {
      const AuthBytes = Buffer.from(`\0${user}\0a-secret`);
      exchange('SaslHandshake', 1, { Mechanism: 'PLAIN' }, { Mechanisms: ['PLAIN'] });
      exchange('SaslAuthenticate', 2, { AuthBytes }, { ErrorCode: login === 'refused' ? 58 : 0 });
      if (login === 'accepted') exchange('Metadata', 3, {}, {});
    }
    if (!visit.staysOpen) observer.close(login === 'refused' ? 'broker' : 'client', 'fin', time + 1);
  }
}
