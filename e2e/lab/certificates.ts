import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedDirectory } from './cache.ts';
import { run } from './processes.ts';

/** Paths of one certificate authority's certificate, in each form that a trust store takes. */
export interface Authority {
  pem: string;
  pkcs12: string;
  jks: string;
}

/** Paths of one certificate and its private key. */
export interface Identity {
  certificate: string;
  key: string;
  encryptedKey: string;
  pkcs12: string;
  jks: string;
}

export interface Certificates {
  /** Of every store and encrypted key. */
  password: string;
  ca: Authority;
  unrelatedCa: Authority;
  /** For `localhost`, `127.0.0.1` and `::1`. */
  broker: Identity;
  /** For `elsewhere.kaftap.test` only. */
  wrongNameBroker: Identity;
  expiredBroker: Identity;
  /** `CN=alice`, a super user. */
  client: Identity;
  /** Signed by the unrelated CA. */
  unrelatedClient: Identity;
}

export const STORE_PASSWORD = 'lab-store-secret';
const SCRIPT = fileURLToPath(new URL('make-certificates.sh', import.meta.url));

/** Needs no running lab. */
export async function labCertificates(): Promise<Certificates> {
  const directory = await cachedDirectory(
    'certificates',
    STORE_PASSWORD + readFileSync(SCRIPT, 'utf8'),
    (draft) => run('sh', [SCRIPT, STORE_PASSWORD], { cwd: draft }),
  );
  const authority = (name: string): Authority => ({
    pem: join(directory, `${name}.pem`),
    pkcs12: join(directory, `${name}.p12`),
    jks: join(directory, `${name}.jks`),
  });
  const identity = (name: string): Identity => ({
    certificate: join(directory, `${name}.pem`),
    key: join(directory, `${name}.key`),
    encryptedKey: join(directory, `${name}.encrypted.key`),
    pkcs12: join(directory, `${name}.p12`),
    jks: join(directory, `${name}.jks`),
  });
  return {
    password: STORE_PASSWORD,
    ca: authority('ca'),
    unrelatedCa: authority('unrelated-ca'),
    broker: identity('broker'),
    wrongNameBroker: identity('wrong-name-broker'),
    expiredBroker: identity('expired-broker'),
    client: identity('client'),
    unrelatedClient: identity('unrelated-client'),
  };
}
