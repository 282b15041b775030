// Whether TLS failed, on Kaftap's own sessions or on those that it only relays, and whether both ends speak it.

import type { TlsEvent } from '../../capture/events.ts';
import { clientSetting, kaftapOption, type Phrase, phrase, phrases } from '../../options/phrase.ts';
import { ALERT } from '../../tls/alerts.ts';
import { setProtocol } from '../client-settings.ts';
import { familyOf } from '../clients.ts';
import { brokerOf, type ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { frameIds, plain } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { SILENCE_MS } from './refusal.ts';
import { certificateLeft, clientCertificateRefused, explainFailure, sessionOf } from './tls-handshake.ts';

function isFailure({ step, alert }: TlsEvent): boolean {
  return (
    step === 'failed' || (step === 'alert' && alert !== ALERT.close_notify && alert !== ALERT.user_canceled)
  );
}

/** The advice to switch TLS on or off. A client that has not begun a login may still use SASL, so both are named. */
function tlsAdvice(history: ConnectionHistory, on: boolean): Phrase {
  const { tls } = familyOf(history);
  const transport = on ? 'SSL' : 'PLAINTEXT';
  if (tls) return clientSetting('tls', tls(on), String(on));
  if (history.logins.length > 0) return setProtocol(history, `SASL_${transport}`);
  return phrase`${setProtocol(history, transport)} (with SASL, \`SASL_${transport}\`)`;
}

function plaintextToTls(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
  answer: TlsEvent,
): RuleFinding {
  const own = answer.leg === 'client';
  return {
    rule: 'plaintext-to-tls',
    certainty: 'certain',
    summary: `The client speaks plaintext, but ${own ? "Kaftap's listener" : plain(brokerOf(history))} expects TLS.`,
    evidence: own
      ? 'Its first bytes were not a TLS ClientHello.'
      : 'A TLS record came back in answer to a Kafka request. A client reads that as a huge size: Java runs out of memory.',
    fix: phrases(
      phrase`In the client, ${tlsAdvice(history, true)}.`,
      own && phrase`Or run Kaftap without ${kaftapOption('listenTls', false)}.`,
      !own &&
        captureFacts.hasProxyOptions(history) &&
        phrase`To go on with the client as it is, and see inside the TLS, run Kaftap with ${kaftapOption('tls', true)}.`,
    ),
    frames: frameIds(history.opening[0]),
  };
}

function tlsToPlaintext(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
  own: boolean,
  certain: boolean,
): RuleFinding | undefined {
  // A port forward closes in the same way while its broker restarts.
  if (!certain && captureFacts.brokerSpeaksTls(history)) return undefined;
  return {
    rule: 'tls-to-plaintext',
    certainty: certain ? 'certain' : 'likely',
    summary: `${own ? 'Kaftap' : 'The client'} speaks TLS, but ${plain(brokerOf(history))} does not.`,
    evidence: certain
      ? 'What came back in answer to the ClientHello is not TLS.'
      : 'The broker closed after the ClientHello without sending a byte. A router that does not know the SNI name, or a port forward with nothing behind it, looks the same.',
    fix: own
      ? phrase`Run Kaftap without ${kaftapOption('tls', false)}, or put the port of the broker's TLS listener in its ${kaftapOption('target')}.`
      : phrase`Use the port of the broker's TLS listener, or in the client ${tlsAdvice(history, false)}.`,
    frames: [],
  };
}

/** A relayed handshake in which the client's close was its only answer to the broker's certificate. */
function abandoned({ close, gap }: ConnectionHistory, relayed: TlsEvent[]): TlsEvent | undefined {
  const shown = relayed.find(
    ({ from, step }) => from === 'broker' && (step === 'certificate' || step === 'encrypted'),
  );
  const said = relayed.filter(({ from }) => from === 'client');
  const onlyHello = said.length > 0 && said.every(({ step }) => step === 'client-hello');
  if (!shown || !onlyHello || gap || close?.by !== 'client') return undefined;
  if (close.time < shown.time || close.time - shown.time >= SILENCE_MS) return undefined;
  const { connection, time } = close;
  const message = 'the client closed during the handshake';
  return {
    type: 'tls',
    connection,
    time,
    leg: 'relayed',
    from: 'client',
    step: 'failed',
    cause: 'closed',
    message,
  };
}

/**
 * Under TLS 1.3 a missing client certificate is refused after the handshake. A client that writes first may
 * meet the reset and never read the alert.
 */
function cutOffWithoutCertificate(
  history: ConnectionHistory,
  captureFacts: CaptureFacts,
): TlsEvent | undefined {
  const { tls, close, gap } = history;
  const session = tls.find(({ leg, step }) => leg === 'direct' && step === 'established');
  if (session?.protocol !== 'TLSv1.3' || session.clientCertificate !== false) return undefined;
  if (gap || close?.by !== 'broker' || close.time - session.time >= SILENCE_MS) return undefined;
  if (captureFacts.listenerAnswers(history)) return undefined;
  const message = 'the broker closed right after the handshake, without answering anything';
  return { ...session, step: 'failed', from: 'broker', cause: 'closed', message };
}

export function tlsFailure(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding | undefined {
  const { tls, close } = history;
  const relayed = tls.filter(({ leg }) => leg === 'relayed');
  const hello = relayed.find(({ step }) => step === 'client-hello');
  const answer = relayed.find(({ from }) => from === 'broker');
  if (answer && !hello)
    return history.opening.length > 0 && !history.gap
      ? plaintextToTls(history, captureFacts, answer)
      : undefined;
  if (hello && !answer && !history.gap && close?.by === 'broker' && close.time - hello.time < SILENCE_MS)
    return tlsToPlaintext(history, captureFacts, false, history.foreign?.from === 'broker');

  const failure = tls.find(isFailure);
  // A client may drop a connection at any point, as it exits or no longer needs it.
  const left = failure || captureFacts.certificateAnswered(history) ? undefined : abandoned(history, relayed);
  if (left) return { ...certificateLeft(sessionOf(history, left)), frames: [] };
  const cutOff = failure ? undefined : cutOffWithoutCertificate(history, captureFacts);
  if (cutOff) return { ...clientCertificateRefused(sessionOf(history, cutOff)), frames: [] };
  if (!failure || failure.cause === 'timeout' || history.served > 0) return undefined;
  const { leg, cause, from } = failure;
  if (leg === 'broker' && (cause === 'not-tls' || cause === 'closed'))
    return tlsToPlaintext(
      history,
      captureFacts,
      !(history.opened?.settingsOf ?? history.opened?.checkedFamily),
      cause === 'not-tls',
    );
  if (leg === 'direct' && (cause === 'not-tls' || (cause === 'closed' && !failure.chain)))
    return tlsToPlaintext(history, captureFacts, false, cause === 'not-tls');
  if (leg === 'client' && cause === 'not-tls')
    return from === 'client' ? plaintextToTls(history, captureFacts, failure) : undefined;
  if (
    cause === 'closed' &&
    (captureFacts.certificateAnswered(history) || captureFacts.listenerAnswers(history))
  )
    return undefined;
  // After a failed handshake, librdkafka breaks off some retries with this alert, even before its ClientHello.
  const brokenOff = from === 'client' && failure.alert === ALERT.internal_error;
  const begun = tls.some(({ step }) => step === 'client-hello');
  if (brokenOff && (captureFacts.certificateAnswered(history) || !begun)) return undefined;
  return { ...explainFailure(history, sessionOf(history, failure)), frames: [] };
}
