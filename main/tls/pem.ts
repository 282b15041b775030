import { createPrivateKey, type KeyObject, X509Certificate } from 'node:crypto';
import { type Store, withAnyPassword } from './store.ts';

const BLOCK = /-----BEGIN ([A-Z\d ]+)-----((?:(?!-----).)*)(-----END \1-----)?/gs;
/** The headers of a key that OpenSSL encrypted in its traditional form. */
const ENCRYPTION = /Proc-Type: 4,ENCRYPTED\s*DEK-Info: ([\w-]+,[\dA-Fa-f]+)/;

/** In properties, JSON and environment variables, a block's line ends come as spaces or as `\n`. */
function rewrapped(label: string, typed: string): string {
  const body = typed.replace(/\\[rn]|\\/g, ' ');
  const cipher = ENCRYPTION.exec(body)?.[1];
  const headers = cipher ? `Proc-Type: 4,ENCRYPTED\nDEK-Info: ${cipher}\n\n` : '';
  const base64 = body.replace(ENCRYPTION, '').replace(/\s/g, '');
  return `-----BEGIN ${label}-----\n${headers}${base64.replace(/.{1,64}/g, '$&\n')}-----END ${label}-----\n`;
}

function decrypt(key: string, passphrase: string): KeyObject | undefined {
  try {
    return createPrivateKey({ key, passphrase });
  } catch {
    return undefined;
  }
}

export function readPem(text: string, passwords: readonly string[]): Store {
  const store: Store = { certificates: [], keys: [] };
  for (const [, label = '', body = '', end] of text.matchAll(BLOCK)) {
    if (!end) throw new Error('A PEM block has no end');
    const pem = rewrapped(label, body);
    if (label.endsWith('CERTIFICATE')) store.certificates.push(new X509Certificate(pem));
    if (!label.endsWith('PRIVATE KEY')) continue;
    store.keys.push(() =>
      label.startsWith('ENCRYPTED') || ENCRYPTION.test(pem)
        ? withAnyPassword(passwords, (password) => decrypt(pem, password))
        : createPrivateKey(pem),
    );
  }
  return store;
}
