import type { Recorder } from '../../shared/capture/recorder.ts';
import { OPTIONS } from '../../shared/options/proxy-options.ts';
import type { LogRecorder } from '../capture/log-recorder.ts';

const RELAYED_NOTICE =
  'A client and its broker speak TLS to each other, so Kaftap sees only their handshake and cannot rewrite ' +
  'broker addresses: the client will go on to dial the brokers directly. To see inside, turn on TLS on both ' +
  `sides of Kaftap (${OPTIONS.tls.flag} ${OPTIONS.listenTls.flag}).`;

/**
 * An observer assumes that any TLS in its streams is a session between client and broker. That cannot be when
 * Kaftap has its own TLS to the broker: the client has then sent TLS to Kaftap's plaintext listener.
 */
export function watchRelayedTls(recorder: LogRecorder, tlsToBroker: boolean): Recorder {
  return {
    frame: (frame) => recorder.frame(frame),
    event: (event) => {
      if (event.type === 'tls' && event.from === 'client' && tlsToBroker) {
        if (event.step !== 'client-hello') return;
        const { type, time, connection } = event;
        const message = "the client speaks TLS, but Kaftap's listener is plaintext";
        recorder.event({ ...event, leg: 'client' });
        recorder.event({
          type,
          time,
          connection,
          leg: 'client',
          from: 'kaftap',
          step: 'failed',
          cause: 'not-tls',
          message,
        });
        return;
      }
      recorder.event(event);
      if (event.type === 'tls' && event.step === 'server-hello')
        recorder.notice('tls-relayed', event.time, RELAYED_NOTICE);
    },
  };
}
