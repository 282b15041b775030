// Why a handshake between two ends that both speak TLS failed.

import type { Certificate, TlsEvent } from '../../capture/events.ts';
import { certificateText } from '../../describe/events.ts';
import { listed } from '../../format.ts';
import { parseIp } from '../../ip-address.ts';
import { brokerSetting, kaftapOption, type Phrase, phrase, phrases } from '../../options/phrase.ts';
import { ALERT, describeAlert } from '../../tls/alerts.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { plain, quoted, sentences } from '../words.ts';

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
  /** Whether Kaftap dialled, with its own options rather than the client's settings. */
  byOptions: boolean;
  /** Whether the dialling end ended the session. */
  byDialler: boolean;
  /** The host name that the dialling end asked for. */
  name: string | undefined;
  /** The listener's certificate, where it was readable. */
  leaf: Certificate | undefined;
  /** What to change at the dialling end. */
  trust: Phrase;
  certificate: Phrase;
}

type Draft = Omit<RuleFinding, 'frames'>;

export function sessionOf(history: ConnectionHistory, failure: TlsEvent): Session {
  const { leg, from } = failure;
  const steps = history.tls.filter((step) => step.leg === leg);
  const shown = steps.find(
    ({ chain, step, from }) =>
      chain?.length &&
      (leg === 'broker' || leg === 'direct' || (step === 'certificate' && from !== 'client')),
  );
  const byOptions = leg === 'broker' && !history.opened?.settingsOf && !history.opened?.checkedFamily;
  return {
    failure,
    steps,
    byOptions,
    dialler: byOptions ? 'Kaftap' : 'The client',
    listener: leg === 'client' ? "Kaftap's listener" : plain(brokerOf(history)),
    byDialler: from === (leg === 'broker' ? 'kaftap' : 'client'),
    name: steps.find(({ serverName }) => serverName)?.serverName,
    leaf: shown?.chain?.[0],
    trust: byOptions ? phrase`Kaftap's ${kaftapOption('ca')}` : settingOf(history, 'trust'),
    certificate: byOptions
      ? phrase`Kaftap's ${kaftapOption('cert')} and ${kaftapOption('key')}`
      : settingOf(history, 'certificate'),
  };
}

function whatHappened({ failure: { step, message, alert, from, leg, cause } }: Session): string {
  // Under a hook, every message but that of a bare close is the runtime's own.
  if (leg === 'direct' && message && cause !== 'closed') return `The client reports ${quoted(message, 600)}.`;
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

/**
 * For any certificate that they reject, Java sends alert 46 and Go 42. librdkafka sends 42 only for a wrong name.
 * A client that sends no name has dialled an IP address or, in Java, a name without a dot.
 */
function missesUnsentName(names: readonly string[], alert: number | undefined): boolean {
  if (names.some(parseIp)) return false;
  if (alert === ALERT.bad_certificate) return true;
  return alert === ALERT.certificate_unknown && names.length > 0 && names.every((name) => name.includes('.'));
}

function certificateRefused(session: Session): Draft {
  const { failure, dialler, listener, name, leaf, trust } = session;
  const { cause, alert, leg, time } = failure;
  const evidence = sentences(whatHappened(session), shownCertificate(session));
  const expired =
    cause === 'expired' ||
    alert === ALERT.certificate_expired ||
    (!!leaf && Date.parse(leaf.notAfter) < time);
  const refused = CERTIFICATE_ALERTS.has(alert);
  // Once the certificate is seen to have the name that was asked for, its dates or its chain are what is left.
  const nameFits = leg === 'relayed' && !!leaf && !!name && covers(leaf, name);
  const untrusted = cause === 'untrusted' || alert === ALERT.unknown_ca || (refused && nameFits);
  const wrongName = leaf && name ? !covers(leaf, name) : missesUnsentName(leaf?.names ?? [], alert);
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
          ? phrase`${dial}. Kaftap's local CA also signs for ${kaftapOption('advertiseHost')}.`
          : phrases(
              phrase`${dial}, or reissue it with this one among its subject alternative names. ${brokerSetting('advertised.listeners')} must use such a name too.`,
              session.byOptions &&
                phrase`To go on without that, as through a tunnel, run Kaftap with ${kaftapOption('skipNameCheck', true)}.`,
            ),
    };
  }
  const issuer = leaf ? ` (${plain(leaf.issuer)})` : '';
  const authority = leg === 'client' ? "the CA of Kaftap's listener" : `the CA that issued it${issuer}`;
  const rule = 'tls-untrusted-chain';
  if (expired) {
    return {
      rule,
      title: 'Certificate out of date',
      certainty: untrusted || refused || cause === 'expired' ? 'certain' : 'likely',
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
      ? phrase`TLS 1.3 hides the certificate: see it with \`kaftap check\`. If it is in date and has the name that the client dials, put its CA in ${trust}.`
      : phrase`Put ${authority} in ${trust}.`,
  };
}

/** The client got the certificate, and closed without sending an alert. */
export function certificateLeft(session: Session): Draft {
  const draft = certificateRefused(session);
  const habit = 'KafkaJS and aiokafka send no alert when they refuse a certificate.';
  return { ...draft, certainty: 'possible', evidence: sentences(draft.evidence, habit) };
}

export function clientCertificateRefused(session: Session): Draft {
  const { failure, steps, listener, certificate } = session;
  const presented = steps.findLast(
    ({ clientCertificate }) => clientCertificate !== undefined,
  )?.clientCertificate;
  const none = presented === false || failure.alert === ALERT.certificate_required;
  const shown = steps.find(({ step, from }) => step === 'certificate' && from === 'client');
  const forServers = !none && (failure.lacksClientAuth || shown?.chain?.[0]?.lacksClientAuth);
  const refused = presented ? 'refused the one it got' : 'got none that it accepts';
  return {
    rule: 'tls-client-certificate',
    certainty: CERTIFICATE_ALERTS.has(failure.alert) || failure.leg === 'client' ? 'certain' : 'likely',
    summary: `${listener} demands a client certificate, and ${none ? 'got none' : refused}.`,
    evidence: sentences(
      whatHappened(session),
      forServers && 'The extended key usage of the client certificate lacks `clientAuth`.',
      steps.some(({ protocol }) => protocol === 'TLSv1.3') &&
        'Under TLS 1.3 this comes after the handshake seems done.',
    ),
    fix: forServers
      ? phrase`Set ${certificate} to a certificate with \`clientAuth\` in its extended key usage. One for \`serverAuth\` alone cannot identify a client.`
      : phrase`Set ${certificate} to an unexpired certificate that allows \`clientAuth\`, from a CA in ${failure.leg === 'client' ? phrase`Kaftap's ${kaftapOption('listenClientCa')}` : phrase`the broker's ${brokerSetting('ssl.truststore.location')}`}.`,
  };
}

const USE_NODE = "Use Kaftap's command line on Node.js, whose OpenSSL takes such a certificate.";

function keyUsageRefused({ listener }: Session): Draft {
  return {
    rule: 'proxy-interference',
    certainty: 'certain',
    summary: `Kaftap's desktop app cannot use the certificate of ${listener}. The limit is Kaftap's.`,
    evidence:
      "The certificate's key usage lacks `digitalSignature`, which the app's TLS library, BoringSSL, insists on. The client's own library may accept it.",
    fix: `${USE_NODE} Or have it reissued with \`digitalSignature\`.`,
  };
}

export function explainFailure(history: ConnectionHistory, session: Session): Draft {
  const { failure, steps, byDialler, listener, dialler, name } = session;
  const { cause, alert, leg } = failure;
  if (failure.ownLimit === 'key-usage') return keyUsageRefused(session);
  const sealed = failure.step === 'alert' && alert === undefined;
  const overCertificate = sealed || cause === 'untrusted' || cause === 'expired' || cause === 'name';
  if (byDialler && (overCertificate || CERTIFICATE_ALERTS.has(alert))) return certificateRefused(session);
  const agreed = steps.some(({ step }) => step === 'server-hello' || step === 'established');
  const asked = steps.some(({ step }) => step === 'certificate-request' || step === 'established');
  const missing = leg === 'client' && failure.clientCertificate !== undefined;
  const fresh = history.responses === 0;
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
    const mayBeOwn = failure.ownLimit === 'key-type';
    return {
      rule: 'tls-no-common-version',
      certainty: version ? 'certain' : mayBeOwn ? 'possible' : 'likely',
      summary: `${dialler} and ${listener} have no ${version ? 'TLS version' : `cipher suite${mayBeOwn ? ' or key type' : ''}`} in common.`,
      evidence: sentences(
        whatHappened(session),
        offered && `The client offered ${plain(offered.join(', '))}.`,
        !version &&
          'A listener without a usable key, or one that demands a client certificate, can send the same alert.',
      ),
      fix: phrase`${mayBeOwn ? `If the broker's key is Ed448 or RSA-PSS, the limit is that of Kaftap's desktop app. ${USE_NODE} Otherwise compare` : 'Compare'} ${session.byOptions ? "Kaftap's TLSv1.2 and TLSv1.3" : settingOf(history, 'tlsVersions')} with the broker's ${brokerSetting('ssl.enabled.protocols')} and ${brokerSetting('ssl.cipher.suites')}.`,
    };
  }
  if (leg === 'client' && byDialler && cause === 'closed') return certificateLeft(session);
  const illegalName = alert === ALERT.illegal_parameter && name && /_|\.$/.test(name) && plain(name);
  return {
    rule: 'tls-failed',
    certainty: 'certain',
    summary: `The TLS session between ${session.byOptions ? 'Kaftap' : 'the client'} and ${listener} failed.`,
    evidence: sentences(
      whatHappened(session),
      illegalName &&
        `It was asked for ${illegalName}, and Java refuses a name with an underscore or a final dot.`,
      shownCertificate(session),
    ),
    fix: illegalName
      ? phrase`Dial the broker by a name without these, and use it in ${brokerSetting('advertised.listeners')} too.`
      : phrase`Compare the TLS settings of both ends, starting with ${session.trust} and ${session.certificate}.`,
  };
}
