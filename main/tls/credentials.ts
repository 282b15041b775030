// Loads roots and identities from PEM, DER, PKCS#12 or JKS, detected by content. They come out as plain PEM, which
// Node's OpenSSL and Electron's BoringSSL both take.
import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import type { TlsFile } from '../../shared/api/tls-files.ts';
import { derChildren, readDer } from '../../shared/der.ts';
import { formatBytes } from '../../shared/format.ts';
import { MAX_TLS_FILE_BYTES } from '../../shared/limits.ts';
import { UserError } from '../../shared/user-error.ts';
import { readSmallFile } from '../small-file.ts';
import { readJks } from './jks.ts';
import { readPem } from './pem.ts';
import type { Store } from './store.ts';

/** As `tls.connect` takes them: a chain, leaf first, and its unencrypted key. */
export interface Identity {
  cert: string;
  key: string;
}

/** No given password opens a file. A front may ask for one and try again. */
export class PasswordError extends UserError {
  readonly file: string;

  constructor(file: string, passwords: readonly string[]) {
    super(
      passwords.length > 0 ? `The password does not open ${file}` : `${file} needs a password`,
      'passwords',
    );
    this.file = file;
  }
}

const JKS_MAGIC = 'feedfeed';
const JCEKS_MAGIC = 'cececece';
const DER = { integer: 0x02, sequence: 0x30 } as const;

export function readTlsFile(path: string, option?: string): TlsFile {
  return { name: path, base64: readSmallFile(path, MAX_TLS_FILE_BYTES, option).toString('base64') };
}

/** `name` is the setting that held the text. */
export function inlinePem(name: string, text: string): TlsFile {
  return { name, base64: Buffer.from(text).toString('base64') };
}

/** Throws on bytes that are none of these. */
export function storeFormat(bytes: Buffer): 'JKS' | 'JCEKS' | 'PEM' | 'DER' | 'PKCS#12' {
  const magic = bytes.toString('hex', 0, 4);
  if (magic === JKS_MAGIC) return 'JKS';
  if (magic === JCEKS_MAGIC) return 'JCEKS';
  if (asciiOf(bytes).includes('-----BEGIN ')) return 'PEM';
  const [first] = derChildren(readDer(bytes));
  return first?.tag === DER.sequence || (first?.tag === DER.integer && first.content[0] === 0)
    ? 'DER'
    : 'PKCS#12';
}

/** PEM is ASCII, so without its zero bytes UTF-16 reads like any other encoding. */
function asciiOf(bytes: Buffer): string {
  return bytes.toString('latin1').replaceAll('\0', '');
}

async function readStore(bytes: Buffer, passwords: readonly string[]): Promise<Store | undefined> {
  const format = storeFormat(bytes);
  if (format === 'JKS') return readJks(bytes, passwords);
  if (format === 'PEM') return readPem(asciiOf(bytes), passwords);
  if (format !== 'DER') return (await import('./pkcs12.ts')).readPkcs12(bytes, passwords);
  if (derChildren(readDer(bytes))[0]?.tag === DER.sequence)
    return { certificates: [new X509Certificate(bytes)], keys: [] };
  return { certificates: [], keys: [() => createPrivateKey({ key: bytes, format: 'der', type: 'pkcs8' })] };
}

function unreadable({ name }: TlsFile, option: string | undefined): UserError {
  return new UserError(`${name} is damaged, or is not a PEM, DER, PKCS#12 or JKS file`, option);
}

async function openStore(file: TlsFile, passwords: readonly string[], option?: string): Promise<Store> {
  const bytes = Buffer.from(file.base64, 'base64');
  const refuse = (why: string): UserError => new UserError(`${file.name} ${why}`, option);
  if (bytes.length === 0) throw refuse('is empty');
  if (bytes.length > MAX_TLS_FILE_BYTES)
    throw refuse(`is over ${formatBytes(MAX_TLS_FILE_BYTES)}, too large for a certificate or key store`);
  if (bytes.toString('hex', 0, 4) === JCEKS_MAGIC)
    throw refuse('is a JCEKS store: convert it with keytool -importkeystore -deststoretype PKCS12');
  const store = await readStore(bytes, passwords).catch(() => Promise.reject(unreadable(file, option)));
  if (!store) throw new PasswordError(file.name, passwords);
  return store;
}

/** Every certificate in the file, for the `ca` option of `tls.connect`. */
export async function loadRoots(
  file: TlsFile,
  passwords: readonly string[],
  option?: string,
): Promise<string[]> {
  const { certificates } = await openStore(file, passwords, option);
  if (certificates.length === 0) throw new UserError(`${file.name} holds no certificate`, option);
  return certificates.map(String);
}

function onlyKey(file: TlsFile, { keys }: Store, passwords: readonly string[], option?: string): KeyObject {
  const [open] = keys;
  if (!open) throw new UserError(`${file.name} holds no private key: give the key's file too`, option);
  if (keys.length > 1)
    throw new UserError(`${file.name} holds ${keys.length} private keys: export the one to use`, option);
  let key: KeyObject | undefined;
  try {
    key = open();
  } catch {
    throw unreadable(file, option);
  }
  if (!key) throw new PasswordError(file.name, passwords);
  return key;
}

/** Stores list certificates in any order, and may hold unrelated ones. */
function chainFrom(leaf: X509Certificate, all: X509Certificate[]): X509Certificate[] {
  const chain = [leaf];
  for (const link of chain) {
    const issuer = all.find(
      (each) => link.checkIssued(each) && !chain.some(({ raw }) => raw.equals(each.raw)),
    );
    if (issuer) chain.push(issuer);
  }
  return chain;
}

/** Without `keyFile`, the key is looked for beside the certificate. */
export async function loadIdentity(
  certFile: TlsFile,
  keyFile: TlsFile | undefined,
  passwords: readonly string[],
  options: { cert?: string; key?: string } = {},
): Promise<Identity> {
  const store = await openStore(certFile, passwords, options.cert);
  if (store.certificates.length === 0)
    throw new UserError(`${certFile.name} holds no certificate`, options.cert);
  const keyStore = keyFile ? await openStore(keyFile, passwords, options.key) : store;
  if (keyFile && keyStore.keys.length === 0)
    throw new UserError(`${keyFile.name} holds no private key`, options.key);
  const key = onlyKey(keyFile ?? certFile, keyStore, passwords, options.key);
  const leaf = store.certificates.find((certificate) => certificate.checkPrivateKey(key));
  if (!leaf) {
    const message = `The key in ${(keyFile ?? certFile).name} does not belong to the certificate in ${certFile.name}`;
    throw new UserError(message, options.key);
  }
  return {
    cert: chainFrom(leaf, store.certificates).join(''),
    key: key.export({ type: 'pkcs8', format: 'pem' }).toString(),
  };
}
