// The few fields of an X.509 certificate that explain a failed handshake (RFC 5280).

import { fromUtf8, toHex } from '../bytes.ts';
import type { Certificate } from '../capture/events.ts';
import { type DerElement, derChildren, readDer } from '../der.ts';
import { formatIp } from '../ip-address.ts';

const TAG = { version: 0xa0, extensions: 0xa3, utcTime: 0x17, dnsName: 0x82, ipAddress: 0x87 } as const;
/** Object identifiers, as the hex of their encoding. */
const SUBJECT_ALT_NAME = '551d11';
const ATTRIBUTES: Record<string, string> = {
  '550403': 'CN',
  '550406': 'C',
  '550407': 'L',
  '550408': 'ST',
  '55040a': 'O',
  '55040b': 'OU',
  '0992268993f22c640119': 'DC',
};

/** Most specific part first, as Kafka writes a principal. */
function distinguishedName(name: DerElement): string {
  return derChildren(name)
    .flatMap(derChildren)
    .map(derChildren)
    .flatMap(([type, value]) => {
      const attribute = type && ATTRIBUTES[toHex(type.content)];
      return attribute && value ? `${attribute}=${fromUtf8(value.content)}` : [];
    })
    .reverse()
    .join(',');
}

function isoTime({ tag, content }: DerElement): string {
  const text = fromUtf8(content);
  const century = text < '50' ? '20' : '19';
  const withCentury = tag === TAG.utcTime ? century + text : text;
  return withCentury.replace(/^(\d{4})(\d\d)(\d\d)(\d\d)(\d\d)(\d\d)Z$/, '$1-$2-$3T$4:$5:$6.000Z');
}

function alternativeNames(extensions: DerElement | undefined): string[] {
  const extension = derChildren(readDer(extensions?.content))
    .map(derChildren)
    .find(([id]) => id && toHex(id.content) === SUBJECT_ALT_NAME);
  return derChildren(readDer(extension?.at(-1)?.content)).flatMap(({ tag, content }) => {
    if (tag === TAG.ipAddress) return formatIp(content);
    return tag === TAG.dnsName ? fromUtf8(content) : [];
  });
}

export function readCertificate(der: Uint8Array): Certificate | undefined {
  const fields = derChildren(derChildren(readDer(der))[0]).filter(({ tag }) => tag !== TAG.version);
  const [, , issuer, validity, subject] = fields;
  const [notBefore, notAfter] = derChildren(validity);
  if (!issuer || !subject || !notBefore || !notAfter) return undefined;
  return {
    subject: distinguishedName(subject),
    issuer: distinguishedName(issuer),
    names: alternativeNames(fields.find(({ tag }) => tag === TAG.extensions)),
    notBefore: isoTime(notBefore),
    notAfter: isoTime(notAfter),
  };
}
