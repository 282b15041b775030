// Makes keys and certificates. All are PEM.
import 'reflect-metadata';
import { createPrivateKey, createPublicKey, generateKeyPair, randomBytes } from 'node:crypto';
import { domainToASCII } from 'node:url';
import { promisify } from 'node:util';
import * as x509 from '@peculiar/x509';
import { formatIp, parseIp } from '../../shared/ip-address.ts';
import type { Identity } from './credentials.ts';

const DAY_MS = 86_400_000;
const AUTHORITY_DAYS = 3650;
const LISTENER_DAYS = 365;
/** Every client library can check an RSA signature. */
const SIGNATURE = { name: 'RSASSA-PKCS1-v1_5', hash: 'SHA-256' };

interface CertificateFields {
  subject: string;
  issuer: string | x509.Name;
  publicKey: x509.PublicKey;
  days: number;
  extensions: x509.Extension[];
}

export async function newKey(): Promise<string> {
  const { privateKey } = await promisify(generateKeyPair)('rsa', { modulusLength: 2048 });
  return privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
}

function publicKeyOf(key: string): x509.PublicKey {
  return new x509.PublicKey(createPublicKey(key).export({ type: 'spki', format: 'pem' }).toString());
}

async function sign({ days, ...fields }: CertificateFields, issuerKey: string): Promise<string> {
  const pkcs8 = Uint8Array.from(createPrivateKey(issuerKey).export({ type: 'pkcs8', format: 'der' }));
  const certificate = await x509.X509CertificateGenerator.create({
    ...fields,
    serialNumber: `01${randomBytes(15).toString('hex')}`,
    // A day back, for a client in a container or virtual machine whose clock lags.
    notBefore: new Date(Date.now() - DAY_MS),
    notAfter: new Date(Date.now() + days * DAY_MS),
    signingAlgorithm: SIGNATURE,
    signingKey: await crypto.subtle.importKey('pkcs8', pkcs8, SIGNATURE, false, ['sign']),
  });
  return `${certificate.toString('pem')}\n`;
}

export async function newAuthority(): Promise<Identity> {
  const key = await newKey();
  const publicKey = publicKeyOf(key);
  const name = `CN=Kaftap local CA ${randomBytes(4).toString('hex')}`;
  const extensions = [
    new x509.BasicConstraintsExtension(true, 0, true),
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.keyCertSign | x509.KeyUsageFlags.cRLSign, true),
    await x509.SubjectKeyIdentifierExtension.create(publicKey),
  ];
  const cert = await sign({ subject: name, issuer: name, publicKey, days: AUTHORITY_DAYS, extensions }, key);
  return { cert, key };
}

function alternativeName(host: string): x509.JsonGeneralName {
  const ip = parseIp(host);
  return ip ? { type: 'ip', value: formatIp(ip) } : { type: 'dns', value: domainToASCII(host) };
}

export async function issueForListener(authority: Identity, key: string, hosts: string[]): Promise<Identity> {
  const issuer = new x509.X509Certificate(authority.cert);
  const extensions = [
    new x509.KeyUsagesExtension(
      x509.KeyUsageFlags.digitalSignature | x509.KeyUsageFlags.keyEncipherment,
      true,
    ),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.serverAuth]),
    new x509.SubjectAlternativeNameExtension(hosts.map(alternativeName).filter(({ value }) => value !== '')),
    // Python 3.13 refuses a certificate without it.
    await x509.AuthorityKeyIdentifierExtension.create(issuer.publicKey),
  ];
  const fields = { subject: 'CN=Kaftap', issuer: issuer.subjectName, days: LISTENER_DAYS, extensions };
  return { cert: await sign({ ...fields, publicKey: publicKeyOf(key) }, authority.key), key };
}

export async function issueForClient(authority: Identity, key: string): Promise<Identity> {
  const issuer = new x509.X509Certificate(authority.cert);
  const extensions = [
    new x509.KeyUsagesExtension(x509.KeyUsageFlags.digitalSignature, true),
    new x509.ExtendedKeyUsageExtension([x509.ExtendedKeyUsage.clientAuth]),
  ];
  const fields = { subject: 'CN=Kaftap client', issuer: issuer.subjectName, days: LISTENER_DAYS, extensions };
  return { cert: await sign({ ...fields, publicKey: publicKeyOf(key) }, authority.key), key };
}
