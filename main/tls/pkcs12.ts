// Node's own `pfx` option refuses trust stores, and the RC2 of older Java and OpenSSL. node-forge reads both.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import forge from 'node-forge';
import { type Store, withAnyPassword } from './store.ts';

const { asn1, pki, pkcs12 } = forge;

function der(value: forge.asn1.Asn1): Buffer {
  return Buffer.from(asn1.toDer(value).getBytes(), 'binary');
}

function open(pfx: forge.asn1.Asn1, password: string): forge.pkcs12.Pkcs12Pfx | undefined {
  try {
    return pkcs12.pkcs12FromAsn1(pfx, password);
  } catch (error) {
    if (error instanceof Error && /Invalid password/.test(error.message)) return undefined;
    // The MAC takes the password as UTF-16 and PBES2 as UTF-8, but node-forge gives both the same.
    if (!Array.isArray(pfx.value) || pfx.value.length < 3) return undefined;
    return pkcs12.pkcs12FromAsn1({ ...pfx, value: pfx.value.slice(0, 2) }, forge.util.encodeUtf8(password));
  }
}

/** Undefined when no password fits. */
export function readPkcs12(bytes: Buffer, passwords: readonly string[]): Store | undefined {
  const pfx = asn1.fromDer(bytes.toString('binary'));
  const opened = withAnyPassword([...passwords, ''], (password) => open(pfx, password));
  if (!opened) return undefined;
  const store: Store = { certificates: [], keys: [] };
  // node-forge parses what is RSA, and leaves the rest as ASN.1.
  for (const { type, cert, key, asn1: unparsed } of opened.safeContents.flatMap(({ safeBags }) => safeBags)) {
    if (type === pki.oids.certBag) {
      store.certificates.push(new X509Certificate(der(cert ? pki.certificateToAsn1(cert) : unparsed)));
    } else {
      const info = key ? pki.wrapRsaPrivateKey(pki.privateKeyToAsn1(key)) : unparsed;
      store.keys.push(() => createPrivateKey({ key: der(info), format: 'der', type: 'pkcs8' }));
    }
  }
  return store;
}
