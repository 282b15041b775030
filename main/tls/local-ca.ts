// A certificate authority of this user's own, kept so that clients need trust it only once.
import { generateKeyPair, randomBytes } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm, writeFile } from 'node:fs/promises';
import { isIP } from 'node:net';
import { dirname } from 'node:path';
import { domainToASCII } from 'node:url';
import { promisify } from 'node:util';
import forge from 'node-forge';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';
import { type Identity, loadIdentity, readTlsFile } from './credentials.ts';
import { type LocalCaFiles, localCaFiles } from './local-ca-files.ts';

const { pki } = forge;
const DAY_MS = 86_400_000;
const AUTHORITY_DAYS = 3650;
const LISTENER_DAYS = 365;
const OPTION = 'listenTls';

async function newKey(): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

function draft(name: string, key: string, days: number): forge.pki.Certificate {
  const { n, e } = pki.privateKeyFromPem(key);
  const certificate = pki.createCertificate();
  certificate.publicKey = pki.setRsaPublicKey(n, e);
  certificate.serialNumber = `01${randomBytes(15).toString('hex')}`;
  // A day back, for a client in a container or virtual machine whose clock lags.
  certificate.validity.notBefore = new Date(Date.now() - DAY_MS);
  certificate.validity.notAfter = new Date(Date.now() + days * DAY_MS);
  certificate.setSubject([{ name: 'commonName', value: name }]);
  return certificate;
}

function newAuthority(key: string): string {
  const certificate = draft(`Kaftap local CA ${randomBytes(4).toString('hex')}`, key, AUTHORITY_DAYS);
  certificate.setIssuer(certificate.subject.attributes);
  certificate.setExtensions([
    { name: 'basicConstraints', critical: true, cA: true, pathLenConstraint: 0 },
    { name: 'keyUsage', critical: true, keyCertSign: true, cRLSign: true },
    { name: 'subjectKeyIdentifier' },
  ]);
  certificate.sign(pki.privateKeyFromPem(key), forge.md.sha256.create());
  return pki.certificateToPem(certificate);
}

/** The folder appears whole or not at all, so two proxies that start together share one authority. */
async function create({ folder }: LocalCaFiles): Promise<void> {
  const key = await newKey();
  await mkdir(dirname(folder), { recursive: true, mode: 0o700 });
  const fresh = localCaFiles(await mkdtemp(`${folder}-`));
  try {
    await writeFile(fresh.key, key, { mode: 0o600 });
    await writeFile(fresh.certificate, newAuthority(key));
    await rename(fresh.folder, folder).catch((error) => existsSync(folder) || Promise.reject(error));
  } finally {
    await rm(fresh.folder, { recursive: true, force: true });
  }
}

async function load(files: LocalCaFiles): Promise<Identity> {
  try {
    const authority = await loadIdentity(readTlsFile(files.certificate), readTlsFile(files.key), []);
    if (pki.certificateFromPem(authority.cert).validity.notAfter > new Date()) return authority;
    throw new UserError(`${files.certificate} has expired`);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    throw new UserError(`${error.message}. Delete ${files.folder} to get a new local CA`, OPTION);
  }
}

/** node-forge reads no zone, and no IPv4 part inside an IPv6 address. */
function plainIp(ip: string): string {
  return isIP(ip) === 4 ? ip : new URL(`http://[${ip.replace(/%.*/, '')}]`).hostname.slice(1, -1);
}

function issue(authority: Identity, key: string, hosts: string[]): Identity {
  const issuer = pki.certificateFromPem(authority.cert);
  const certificate = draft('Kaftap', key, LISTENER_DAYS);
  const altNames = hosts.map((host) =>
    isIP(host) ? { type: 7, ip: plainIp(host) } : { type: 2, value: domainToASCII(host) },
  );
  certificate.setIssuer(issuer.subject.attributes);
  certificate.setExtensions([
    { name: 'keyUsage', critical: true, digitalSignature: true, keyEncipherment: true },
    { name: 'extKeyUsage', serverAuth: true },
    { name: 'subjectAltName', altNames },
    // Python 3.13 refuses a certificate without it.
    { name: 'authorityKeyIdentifier', keyIdentifier: issuer.generateSubjectKeyIdentifier().getBytes() },
  ]);
  certificate.sign(pki.privateKeyFromPem(authority.key), forge.md.sha256.create());
  return { cert: pki.certificateToPem(certificate), key };
}

/** Creates the authority at first use. What it returns issues certificates, whose key stays in memory. */
export async function openLocalCa(): Promise<(hosts: string[]) => Identity> {
  const files = localCaFiles();
  if (!existsSync(files.folder))
    await create(files).catch((error) => Promise.reject(fileError(error, 'create', files.folder, OPTION)));
  const [authority, key] = await Promise.all([load(files), newKey()]);
  const issued = new Map<string, Identity>();
  return (hosts) => {
    const names = [...new Set([...hosts, 'localhost', '127.0.0.1', '::1'])];
    const identity = issued.get(names.join()) ?? issue(authority, key, names);
    issued.set(names.join(), identity);
    return identity;
  };
}
