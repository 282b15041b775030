import { readFileSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { MAX_TLS_FILE_BYTES } from '../../shared/limits.ts';
import { UserError } from '../../shared/user-error.ts';
import { STORE_PASSWORD, tlsFile, tlsPath, tlsText } from '../testing/tls-fixtures.ts';
import { inlinePem, loadIdentity, loadRoots, PasswordError, readTlsFile } from './credentials.ts';

const passwords = ['another', STORE_PASSWORD, 'key-secret', 'pässwörd€'];
const root = tlsText('root.pem');
const client = { cert: tlsText('client.pem') + tlsText('intermediate.pem'), key: tlsText('client.key') };

const SAVED_AS: Record<string, (text: string) => Buffer> = {
  'with CRLF and a byte order mark': (text) => Buffer.from(`\ufeff${text.replaceAll('\n', '\r\n')}`),
  'as UTF-16': (text) => Buffer.from(`\ufeff${text}`, 'utf16le'),
  'on one line': (text) => Buffer.from(text.replaceAll('\n', ' ')),
  'with escaped line ends': (text) => Buffer.from(JSON.stringify(text)),
  'with continued lines': (text) => Buffer.from(text.replaceAll('\n', ' \\\n  ')),
  "after OpenSSL's notes": (text) => Buffer.from(`Bag Attributes\n    friendlyName: ä\n${text}`),
};

describe('roots', () => {
  test.each(['root.pem', 'root.der', 'trust.jks', 'trust.p12', 'trust-java8.p12'])(
    'come from %s',
    async (name) => {
      expect(await loadRoots(tlsFile(name), passwords)).toEqual([root]);
    },
  );

  test('in a JKS need no password', async () => {
    expect(await loadRoots(tlsFile('trust.jks'), [])).toEqual([root]);
  });

  test('are all read from a bundle', async () => {
    const intermediate = tlsText('intermediate.pem');
    expect(await loadRoots(inlinePem('ssl.ca.pem', root + intermediate), [])).toEqual([root, intermediate]);
  });
});

describe('an identity', () => {
  test.each([
    'client.p12',
    'client-rc2.p12',
    'client-open.p12',
    'client-umlaut.p12',
    'client-keytool.p12',
    'client.jks',
  ])('comes from %s with its chain', async (name) => {
    expect(await loadIdentity(tlsFile(name), undefined, passwords)).toEqual(client);
  });

  test.each(['broker-ec.p12', 'broker-ec.jks'])('with an EC key comes from %s', async (name) => {
    expect(await loadIdentity(tlsFile(name), undefined, passwords)).toEqual({
      cert: tlsText('broker.pem'),
      key: tlsText('broker.key'),
    });
  });

  test.each(['client.key', 'client-key.der', 'client-pkcs8.key', 'client-traditional.key'])(
    'takes its key from %s',
    async (name) => {
      expect(await loadIdentity(inlinePem('chain', client.cert), tlsFile(name), passwords)).toEqual(client);
    },
  );

  test.each(Object.entries(SAVED_AS))('is read from PEM saved %s, in any order', async (_, save) => {
    const parts = ['intermediate.pem', 'client-traditional.key', 'expired.pem', 'client.pem'];
    const file = tlsFile('all.pem', save(parts.map(tlsText).join('')));
    expect(await loadIdentity(file, undefined, passwords)).toEqual(client);
  });
});

describe('a refusal', () => {
  test.each([
    ['client.p12', undefined],
    ['client-rc2.p12', undefined],
    ['client.jks', undefined],
    ['client.pem', 'client-pkcs8.key'],
    ['client.pem', 'client-traditional.key'],
  ])('of %s, %s asks for a password, or says that it is wrong', async (cert, key) => {
    const load = (given: string[]) => loadIdentity(tlsFile(cert), key ? tlsFile(key) : undefined, given);
    await expect(load([])).rejects.toThrow(`${key ?? cert} needs a password`);
    await expect(load(['wrong'])).rejects.toThrow(`The password does not open ${key ?? cert}`);
    await expect(load(['wrong'])).rejects.toBeInstanceOf(PasswordError);
  });

  test.each([
    ['client.pem', undefined, 'client.pem holds no private key'],
    ['client.key', undefined, 'client.key holds no certificate'],
    ['client.pem', 'root.pem', 'root.pem holds no private key'],
    ['client.pem', 'broker.key', 'The key in broker.key does not belong to the certificate in client.pem'],
    ['two-keys.jks', undefined, 'two-keys.jks holds 2 private keys'],
    ['make.sh', undefined, 'make.sh is damaged, or is not a PEM, DER, PKCS#12 or JKS file'],
  ])('of %s, %s names the cause', async (cert, key, message) => {
    const loading = loadIdentity(tlsFile(cert), key ? tlsFile(key) : undefined, passwords);
    await expect(loading).rejects.toThrow(message);
    await expect(loading).rejects.toBeInstanceOf(UserError);
  });

  test.each(['root.pem', 'root.der', 'trust.jks', 'trust.p12'])('of %s cut short says so', async (name) => {
    const half = tlsFile(name, readFileSync(tlsPath(name)).subarray(0, 500));
    await expect(loadRoots(half, passwords)).rejects.toThrow(`${name} is damaged`);
  });

  test('names an empty, oversize or missing file', async () => {
    await expect(loadRoots(inlinePem('a', ''), [])).rejects.toThrow('a is empty');
    await expect(loadRoots(tlsFile('a', Buffer.alloc(MAX_TLS_FILE_BYTES + 1)), [])).rejects.toThrow(
      'over 2 MiB',
    );
    expect(() => readTlsFile(tlsPath('absent.pem'))).toThrow('no such file');
    expect(() => readTlsFile(tlsPath('.'))).toThrow('it is a folder');
  });
});
