// The few fields of an X.509 certificate that explain a failed handshake. shared/ imports this as
// `#certificate`. The runtime's own parser reads them: a library would take a fifth of a second to load, on
// the thread that relays traffic.
import { X509Certificate } from 'node:crypto';
import type { Certificate } from '../shared/capture/events.ts';
import { formatIp, parseIp } from '../shared/ip-address.ts';

/** Node writes a name as a JSON string if it holds a comma or a quote. */
const ALTERNATIVE_NAME = /(?:^|, )([^:]+):("(?:[^"\\]|\\.)*"|[^,]*)/g;

/** The extended key usages `clientAuth` and `anyExtendedKeyUsage`. */
const CLIENT_USAGES = ['1.3.6.1.5.5.7.3.2', '2.5.29.37.0'];

/** Node's `keyUsage` is the extended key usage. A certificate without one serves any purpose. */
export function lacksClientAuth({ keyUsage }: X509Certificate): true | undefined {
  return keyUsage?.length && !keyUsage.some((usage) => CLIENT_USAGES.includes(usage)) ? true : undefined;
}

/** Most specific part first, as Kafka writes a principal. */
function distinguishedName(lines: string | undefined): string {
  return (lines ?? '').split('\n').reverse().join(',');
}

function alternativeNames({ subjectAltName }: X509Certificate): string[] {
  return [...(subjectAltName ?? '').matchAll(ALTERNATIVE_NAME)].flatMap(([, kind, written = '']) => {
    const name: string = written.startsWith('"') ? JSON.parse(written) : written;
    const ip = kind === 'IP Address' && parseIp(name);
    if (ip) return formatIp(ip);
    return kind === 'DNS' ? name : [];
  });
}

/** Undefined for bytes that are no certificate. */
export function readCertificate(der: Uint8Array): Certificate | undefined {
  try {
    const certificate = new X509Certificate(der);
    return {
      subject: distinguishedName(certificate.subject),
      issuer: distinguishedName(certificate.issuer),
      names: alternativeNames(certificate),
      notBefore: new Date(certificate.validFrom).toISOString(),
      notAfter: new Date(certificate.validTo).toISOString(),
      lacksClientAuth: lacksClientAuth(certificate),
    };
  } catch {
    return undefined;
  }
}
