// Node's own `pfx` option refuses trust stores, and the RC2 of older Java and OpenSSL. node-forge reads both.
import { createPrivateKey, X509Certificate } from 'node:crypto';
import forge from 'node-forge';
import { type Store, withAnyPassword } from './store.ts';

const { asn1, pki, pkcs12 } = forge;

/** The attribute by which Java tells a trusted certificate. node-forge keeps only attributes that it has a name for. */
const TRUSTED = 'trustedKeyUsage';
pki.oids['2.16.840.1.113894.746875.1.1'] = TRUSTED;

function der(value: forge.asn1.Asn1): Buffer {
  return Buffer.from(asn1.toDer(value).getBytes(), 'binary');
}

function children(value: forge.asn1.Asn1 | undefined): forge.asn1.Asn1[] {
  return Array.isArray(value?.value) ? value.value : [];
}

function isOfType(value: forge.asn1.Asn1, oid: string | undefined): boolean {
  const id = children(value)[0]?.value;
  return typeof id === 'string' && asn1.derToOid(forge.util.createBuffer(id)) === oid;
}

/** A copy of an unencrypted ContentInfo, with the list that it wraps changed. */
function withItems(
  info: forge.asn1.Asn1,
  change: (items: forge.asn1.Asn1[]) => forge.asn1.Asn1[],
): forge.asn1.Asn1 {
  const [id, wrapper] = children(info);
  const [octets] = children(wrapper);
  if (!id || !wrapper || typeof octets?.value !== 'string' || !isOfType(info, pki.oids.data)) return info;
  const list = asn1.fromDer(octets.value);
  const value = asn1.toDer({ ...list, value: change(children(list)) }).getBytes();
  return { ...info, value: [id, { ...wrapper, value: [{ ...octets, value }] }] };
}

/** keytool may store secret keys beside the rest, and node-forge refuses a file with one. */
function withoutSecretKeys(content: forge.asn1.Asn1): forge.asn1.Asn1 {
  return withItems(content, (safes) =>
    safes.map((safe) => withItems(safe, (bags) => bags.filter((bag) => !isOfType(bag, pki.oids.secretBag)))),
  );
}

function open(pfx: forge.asn1.Asn1, password: string): forge.pkcs12.Pkcs12Pfx | undefined {
  try {
    return pkcs12.pkcs12FromAsn1(pfx, password);
  } catch (error) {
    if (error instanceof Error && /Invalid password/.test(error.message)) return undefined;
    const [version, content, mac] = children(pfx);
    if (!version || !content || !mac) return undefined;
    // The MAC has passed, so it is left off. It takes the password as UTF-16 and PBES2 as UTF-8, but node-forge
    // gives both the same.
    const plain = { ...pfx, value: [version, withoutSecretKeys(content)] };
    return pkcs12.pkcs12FromAsn1(plain, forge.util.encodeUtf8(password));
  }
}

/** Undefined when no password fits. */
export function readPkcs12(bytes: Buffer, passwords: readonly string[]): Store | undefined {
  const pfx = asn1.fromDer(bytes.toString('binary'));
  const opened = withAnyPassword([...passwords, ''], (password) => open(pfx, password));
  if (!opened) return undefined;
  const store: Store = { certificates: [], keys: [] };
  // node-forge parses what is RSA, and leaves the rest as ASN.1.
  for (const { type, cert, key, attributes, asn1: unparsed } of opened.safeContents.flatMap(
    ({ safeBags }) => safeBags,
  )) {
    if (type === pki.oids.certBag) {
      if (TRUSTED in attributes) store.markedTrusted = true;
      store.certificates.push(new X509Certificate(der(cert ? pki.certificateToAsn1(cert) : unparsed)));
    } else {
      const info = key ? pki.wrapRsaPrivateKey(pki.privateKeyToAsn1(key)) : unparsed;
      store.keys.push(() => createPrivateKey({ key: der(info), format: 'der', type: 'pkcs8' }));
    }
  }
  return store;
}
