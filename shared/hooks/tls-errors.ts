// Reads the cause of a TLS failure out of the text that a client's runtime gave: the JDK's, or OpenSSL's as
// Python and Node pass it on.
import type { TlsEvent } from '../capture/events.ts';
import { ALERT } from '../tls/alerts.ts';

type Failure = Pick<TlsEvent, 'from' | 'cause' | 'alert'>;

/** The first that matches wins: the JDK words an expired certificate as a failed path validation. */
const CAUSES: [RegExp, Failure][] = [
  [
    /CertificateExpired|CertificateNotYetValid|validity check failed|certificate has expired|certificate is not yet valid/i,
    { from: 'client', cause: 'expired' },
  ],
  [
    /No subject alternative|No name matching|(Hostname|IP address) mismatch|hostname .* doesn't match|ERR_TLS_CERT_ALTNAME_INVALID/i,
    { from: 'client', cause: 'name' },
  ],
  [
    /PKIX path|trustAnchors|No trusted certificate|certificate.verify.failed|UNABLE_TO_(VERIFY|GET_ISSUER)|SELF_SIGNED|CERT_(UNTRUSTED|SIGNATURE_FAILURE)/i,
    { from: 'client', cause: 'untrusted' },
  ],
  [
    /Unrecognized (SSL message|record version)|Unsupported or unrecognized SSL|wrong.version.number|packet.length.too.long|unknown.protocol/i,
    { from: 'broker', cause: 'not-tls' },
  ],
  [
    /EOF occurred|SSLZeroReturnError|unexpected.eof|EOFException|disconnected before secure|ECONNRESET|Connection reset|Broken pipe|terminated the handshake/i,
    { from: 'broker', cause: 'closed' },
  ],
];

/** The JDK says "Received fatal alert: unknown_ca", and OpenSSL "tlsv1 alert unknown ca". */
function receivedAlert(text: string): number | undefined {
  const words = text.toLowerCase().replaceAll('_', ' ');
  const named = Object.entries(ALERT).find(([name]) =>
    new RegExp(`(received fatal alert:|(sslv3|tlsv13?|ssl/tls)( alert)?) ${name.replaceAll('_', ' ')}`).test(
      words,
    ),
  );
  return named?.[1];
}

export function classifyTlsError(text: string): Failure {
  const alert = receivedAlert(text);
  if (alert !== undefined) return { from: 'broker', cause: 'alert', alert };
  return CAUSES.find(([pattern]) => pattern.test(text))?.[1] ?? { from: 'client', cause: 'other' };
}
