// TLS failures, on Kaftap's own sessions and on those that it only relays.
import type { Certificate, TlsEvent } from '../../capture/events.ts';
import { certificateText } from '../../describe/events.ts';
import { listed } from '../../format.ts';
import { parseIp } from '../../ip-address.ts';
import { ALERT, describeAlert } from '../../tls/alerts.ts';
import { dialectOf } from '../clients.ts';
import type { Overview } from '../overview.ts';
import { SILENCE_MS } from '../refusal.ts';
import type { Claim } from '../rule.ts';
import { brokerOf, type Story } from '../story.ts';
import { frameIds, plain, sentences } from '../words.ts';

const CERTIFICATE_ALERTS: ReadonlySet<number | undefined> = new Set([
  ALERT.bad_certificate,
  ALERT.unsupported_certificate,
  ALERT.certificate_revoked,
  ALERT.certificate_expired,
  ALERT.certificate_unknown,
  ALERT.unknown_ca,
  ALERT.certificate_required,
]);
const NEGOTIATION_ALERTS: ReadonlySet<number | undefined> = new Set([
  ALERT.protocol_version,
  ALERT.handshake_failure,
  ALERT.insufficient_security,
]);

/** One failed session, in the same terms whoever its two ends are. */
interface Session {
  failure: TlsEvent;
  steps: TlsEvent[];
  /** The end that dialled, and the end that listens, as a sentence names them. */
  dialler: string;
  listener: string;
  /** Whether the dialling end ended the session. */
  byDialler: boolean;
  /** The listener's certificate, where it was readable. */
  leaf: Certificate | undefined;
  /** What to change at the dialling end. */
  trust: string;
  certificate: string;
}

type Draft = Omit<Claim, 'frames'>;

function isFailure({ step, alert }: TlsEvent): boolean {
  return (
    step === 'failed' || (step === 'alert' && alert !== ALERT.close_notify && alert !== ALERT.user_canceled)
  );
}

function sessionOf(story: Story, failure: TlsEvent): Session {
  const { leg, from } = failure;
  const steps = story.tls.filter((step) => step.leg === leg);
  const shown = steps.find(
    ({ chain, step, from }) =>
      chain?.length && (leg === 'broker' || (step === 'certificate' && from !== 'client')),
  );
  const dialect = dialectOf(story);
  return {
    failure,
    steps,
    dialler: leg === 'broker' ? 'Kaftap' : 'The client',
    listener: leg === 'client' ? "Kaftap's listener" : plain(brokerOf(story)),
    byDialler: from === (leg === 'broker' ? 'kaftap' : 'client'),
    leaf: shown?.chain?.[0],
    trust: leg === 'broker' ? "Kaftap's `--ca`" : dialect.trust,
    certificate: leg === 'broker' ? "Kaftap's `--cert` and `--key`" : dialect.certificate,
  };
}

function whatHappened({ failure: { step, message, alert, from } }: Session): string {
  const sent = `the ${from} sent ${alert === undefined ? message : describeAlert(alert)}`;
  const text = plain(step === 'alert' ? sent : (message ?? 'the handshake failed'), 400);
  return `${text.charAt(0).toUpperCase()}${text.slice(1)}.`;
}

function shownCertificate({ leaf }: Session): string | undefined {
  return leaf && `The certificate: ${plain(certificateText(leaf), 600)}.`;
}

function covers({ names }: Certificate, host: string): boolean {
  const wanted = host.toLowerCase();
  return names.some((name) => [wanted, wanted.replace(/^[^.]+/, '*')].includes(name.toLowerCase()));
}

function certificateRefused(session: Session): Draft {
  const { failure, steps, dialler, listener, leaf, trust } = session;
  const { cause, alert, leg, time } = failure;
  const name = steps.find(({ serverName }) => serverName)?.serverName;
  const evidence = sentences(whatHappened(session), shownCertificate(session));
  const expired =
    cause === 'expired' ||
    alert === ALERT.certificate_expired ||
    (!!leaf && Date.parse(leaf.notAfter) < time);
  const untrusted = cause === 'untrusted' || alert === ALERT.unknown_ca;
  // Java sends alert 46 whatever it disliked, and Go 42. librdkafka sends 42 only for a wrong name.
  // A client that sends no name has dialled an IP address.
  const mayFit = leaf?.names.some(parseIp) ?? false;
  const wrongName = leaf && name ? !covers(leaf, name) : alert === ALERT.bad_certificate && !mayFit;
  if (cause === 'name' || (wrongName && !untrusted && !expired)) {
    const names = leaf && listed(leaf.names.map((each) => plain(each)));
    const dial = `Dial a name that the certificate has${names ? ` (${names})` : ''}`;
    return {
      rule: 'tls-name-mismatch',
      certainty: cause === 'name' ? 'certain' : 'likely',
      summary: `The certificate of ${listener} is not valid for ${name ? plain(name) : 'the name that was dialled'}.`,
      evidence,
      fix:
        leg === 'client'
          ? `${dial}. Kaftap's local CA also signs for \`--advertise-host\`.`
          : `${dial}, or reissue it with this one among its subject alternative names. \`advertised.listeners\` must use such a name too.`,
    };
  }
  const issuer = leaf ? ` (${plain(leaf.issuer)})` : '';
  const authority = leg === 'client' ? "the CA of Kaftap's listener" : `the CA that issued it${issuer}`;
  const rule = 'tls-untrusted-chain';
  if (expired) {
    return {
      rule,
      title: 'Certificate out of date',
      certainty:
        untrusted || cause === 'expired' || alert === ALERT.certificate_expired ? 'certain' : 'likely',
      summary: `The certificate of ${listener} is outside its dates.`,
      evidence,
      fix: "Renew the certificate, or correct this machine's clock.",
    };
  }
  const hidden = !untrusted && !leaf && leg === 'relayed';
  return {
    rule,
    certainty: untrusted ? 'certain' : 'likely',
    summary: `${dialler} ${hidden ? 'refuses' : 'does not trust'} the certificate of ${listener}.`,
    evidence: sentences(
      evidence,
      !untrusted && `A wrong host name ${hidden ? 'and an expired certificate look' : 'looks'} the same.`,
    ),
    fix: hidden
      ? `TLS 1.3 hides the certificate: see it with \`kaftap check\`. If it is in date and has the name that the client dials, put its CA in ${trust}.`
      : `Put ${authority} in ${trust}.`,
  };
}

/** The client closed without a word, when it had the certificate. */
function certificateLeft(session: Session): Draft {
  const draft = certificateRefused(session);
  const habit = 'KafkaJS and aiokafka send no alert when they refuse a certificate.';
  return { ...draft, certainty: 'possible', evidence: sentences(draft.evidence, habit) };
}

function clientCertificateRefused(session: Session): Draft {
  const { failure, steps, listener, certificate } = session;
  const presented = steps.findLast(
    ({ clientCertificate }) => clientCertificate !== undefined,
  )?.clientCertificate;
  const none = presented === false || failure.alert === ALERT.certificate_required;
  const refused = presented ? 'refused the one it got' : 'got none that it accepts';
  return {
    rule: 'tls-client-certificate',
    certainty: CERTIFICATE_ALERTS.has(failure.alert) || failure.leg === 'client' ? 'certain' : 'likely',
    summary: `${listener} demands a client certificate, and ${none ? 'got none' : refused}.`,
    evidence: sentences(
      whatHappened(session),
      steps.some(({ protocol }) => protocol === 'TLSv1.3') &&
        'Under TLS 1.3 this comes after the handshake seems done.',
    ),
    fix: `Set ${certificate} to an unexpired certificate from a CA in ${failure.leg === 'client' ? "Kaftap's `--listen-client-ca`" : "the broker's `ssl.truststore.location`"}.`,
  };
}

function explainFailure(story: Story, session: Session): Draft {
  const { failure, steps, byDialler, listener, dialler } = session;
  const { cause, alert, leg } = failure;
  const sealed = failure.step === 'alert' && alert === undefined;
  const overCertificate = sealed || cause === 'untrusted' || cause === 'expired' || cause === 'name';
  if (byDialler && (overCertificate || CERTIFICATE_ALERTS.has(alert))) return certificateRefused(session);
  const agreed = steps.some(({ step }) => step === 'server-hello' || step === 'established');
  const asked = steps.some(({ step }) => step === 'certificate-request' || step === 'established');
  const missing = leg === 'client' && failure.clientCertificate !== undefined;
  const fresh = story.responses === 0;
  if (
    !byDialler &&
    (overCertificate ||
      missing ||
      CERTIFICATE_ALERTS.has(alert) ||
      (asked && fresh && alert === ALERT.handshake_failure))
  )
    return clientCertificateRefused(session);
  if (!agreed && NEGOTIATION_ALERTS.has(alert)) {
    const offered = steps.find(({ protocols }) => protocols)?.protocols;
    const version = alert === ALERT.protocol_version;
    return {
      rule: 'tls-no-common-version',
      certainty: version ? 'certain' : 'likely',
      summary: `${dialler} and ${listener} have no ${version ? 'TLS version' : 'cipher suite'} in common.`,
      evidence: sentences(
        whatHappened(session),
        offered && `The client offered ${plain(offered.join(', '))}.`,
        !version &&
          'A listener without a usable key, or one that demands a client certificate, can send the same alert.',
      ),
      fix: `Compare ${leg === 'broker' ? "Kaftap's TLSv1.2 and TLSv1.3" : dialectOf(story).tlsVersions} with the broker's \`ssl.enabled.protocols\` and \`ssl.cipher.suites\`.`,
    };
  }
  if (leg === 'client' && byDialler && cause === 'closed') return certificateLeft(session);
  const name = steps.find(({ serverName }) => serverName)?.serverName;
  const illegalName = alert === ALERT.illegal_parameter && name && /_|\.$/.test(name) && plain(name);
  return {
    rule: 'tls-failed',
    certainty: 'certain',
    summary: `The TLS session between ${leg === 'broker' ? 'Kaftap' : 'the client'} and ${listener} failed.`,
    evidence: sentences(
      whatHappened(session),
      illegalName &&
        `It was asked for ${illegalName}, and Java refuses a name with an underscore or a final dot.`,
      shownCertificate(session),
    ),
    fix: illegalName
      ? 'Dial the broker by a name without these, and use it in `advertised.listeners` too.'
      : `Compare the TLS settings of both ends, starting with ${session.trust} and ${session.certificate}.`,
  };
}

/** A client that has not begun a login may yet mean to. */
function tlsOrder(story: Story, on: boolean): string {
  const { tls, protocol } = dialectOf(story);
  const transport = on ? 'SSL' : 'PLAINTEXT';
  if (tls) return tls(on);
  if (story.logins.length > 0) return protocol(`SASL_${transport}`);
  return `${protocol(transport)} (with SASL, \`SASL_${transport}\`)`;
}

function plaintextToTls(story: Story, { setup }: Overview, answer: TlsEvent): Claim {
  const own = answer.leg === 'client';
  return {
    rule: 'plaintext-to-tls',
    certainty: 'certain',
    summary: `The client speaks plaintext, but ${own ? "Kaftap's listener" : plain(brokerOf(story))} expects TLS.`,
    evidence: own
      ? 'Its first bytes were not a TLS ClientHello.'
      : 'A TLS record came back in answer to a Kafka request. A client reads that as a huge size: Java runs out of memory.',
    fix: sentences(
      `In the client, ${tlsOrder(story, true)}.`,
      own && 'Or start Kaftap without `--listen-tls`.',
      !own &&
        setup &&
        'To see inside the TLS, start Kaftap with `--tls`, and `--listen-tls` if the client speaks it.',
    ),
    frames: frameIds(story.opening[0]),
  };
}

function tlsToPlaintext(story: Story, own: boolean, certain: boolean): Claim {
  return {
    rule: 'tls-to-plaintext',
    certainty: certain ? 'certain' : 'likely',
    summary: `${own ? 'Kaftap' : 'The client'} speaks TLS, but ${plain(brokerOf(story))} does not.`,
    evidence: certain
      ? 'What came back in answer to the ClientHello is not TLS.'
      : 'The broker closed after the ClientHello without sending a byte. A router that does not know the SNI name looks the same.',
    fix: own
      ? "Start Kaftap without `--tls`, or give it the port of the broker's TLS listener."
      : `Use the port of the broker's TLS listener, or in the client ${tlsOrder(story, false)}.`,
    frames: [],
  };
}

/** A relayed handshake in which the client's close was its only answer to the broker's certificate. */
function abandoned({ close, gap }: Story, relayed: TlsEvent[]): TlsEvent | undefined {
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

export function tlsFailure(story: Story, overview: Overview): Claim | undefined {
  const { tls, close } = story;
  const relayed = tls.filter(({ leg }) => leg === 'relayed');
  const hello = relayed.find(({ step }) => step === 'client-hello');
  const answer = relayed.find(({ from }) => from === 'broker');
  if (answer && !hello)
    return story.opening.length > 0 && !story.gap ? plaintextToTls(story, overview, answer) : undefined;
  if (hello && !answer && !story.gap && close?.by === 'broker' && close.time - hello.time < SILENCE_MS)
    return tlsToPlaintext(story, false, story.foreign?.from === 'broker');

  const failure = tls.find(isFailure);
  // A client may drop a connection at any point, as it exits or no longer needs it.
  const left = failure || overview.certificateAnswered ? undefined : abandoned(story, relayed);
  if (left) return { ...certificateLeft(sessionOf(story, left)), frames: [] };
  if (!failure || failure.cause === 'timeout' || story.served > 0) return undefined;
  const { leg, cause, from } = failure;
  if (leg === 'broker' && (cause === 'not-tls' || cause === 'closed'))
    return tlsToPlaintext(story, true, cause === 'not-tls');
  if (leg === 'client' && cause === 'not-tls')
    return from === 'client' ? plaintextToTls(story, overview, failure) : undefined;
  const { answers, trusted } = overview.clusterOf(story);
  if (cause === 'closed' && (answers || trusted)) return undefined;
  return { ...explainFailure(story, sessionOf(story, failure)), frames: [] };
}
