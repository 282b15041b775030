// Opens a configuration's certificates and stores as strictly as its own client would.
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import type { StoreUse } from '../../shared/client-config/connection.ts';
import type { Problems } from '../../shared/client-config/settings.ts';
import { holdsVariable } from '../../shared/client-config/variables.ts';
import { storeFormat } from '../tls/credentials.ts';
import { isJksPassword, readJks } from '../tls/jks.ts';
import { readPem } from '../tls/pem.ts';
import { readPkcs12 } from '../tls/pkcs12.ts';

/** The DER of the object identifiers of 40-bit RC2 in PKCS#12, and of PBES2. */
const RC2 = Buffer.from('2a864886f70d010c0106', 'hex');
const PBES2 = Buffer.from('2a864886f70d01050d', 'hex');

function formatFault({ setting, formats, typeKey }: StoreUse, format: string): string | undefined {
  const isText = setting.value.includes('-----BEGIN');
  if (isText === setting.key.endsWith('.location'))
    return `${setting.key} takes ${isText ? 'a path, not PEM text' : 'PEM text, not a path'}`;
  if (formats.includes(format)) return undefined;
  const found = `${setting.key} is a ${format} file`;
  if (typeKey && format !== 'DER') return `${found}. Set ${typeKey}=${format.replace('#', '')}`;
  return `${found}, and must be ${formats.join(' or ')}`;
}

function pemFault(
  { client, setting, keyPassword }: StoreUse,
  text: string,
  problems: Problems,
): string | undefined {
  if (!keyPassword) return undefined;
  const { key, value } = keyPassword;
  const encrypted = text.includes('ENCRYPTED');
  if (client === 'Java' && /BEGIN (RSA|EC|DSA) PRIVATE KEY/.test(text))
    return `the key in ${setting.key} must be PKCS#8. Convert it with openssl pkcs8 -topk8`;
  if (!encrypted)
    return client === 'Java' && value !== undefined
      ? `the key in ${setting.key} is not encrypted. Remove ${key}`
      : undefined;
  if (value === undefined) return `the key in ${setting.key} is encrypted, and needs ${key}`;
  if (readPem(text, [value]).keys.some((open) => !open()))
    return `${key} does not open the key in ${setting.key}`;
  const body = /BEGIN ENCRYPTED PRIVATE KEY-----([^-]*)/.exec(text)?.[1] ?? '';
  if (client === 'Java' && Buffer.from(body, 'base64').includes(PBES2))
    problems.unjudged(
      setting.key,
      setting,
      'its key is encrypted with PBES2, which Java 17 and older cannot open. openssl pkcs8 -topk8 -v1 PBE-SHA1-3DES writes a key that they can',
    );
  return undefined;
}

function jksFault({ setting, password, keyPassword }: StoreUse, bytes: Buffer): string | undefined {
  if (password?.value === undefined) return undefined;
  if (!isJksPassword(bytes, password.value)) return `${password.key} does not open ${setting.key}`;
  if (!keyPassword || readJks(bytes, [keyPassword.value ?? password.value]).keys.every((open) => open()))
    return undefined;
  return keyPassword.value === undefined
    ? `the key in ${setting.key} has a password of its own. Set ${keyPassword.key}`
    : `${keyPassword.key} does not open the key in ${setting.key}`;
}

function pkcs12Fault(use: StoreUse, bytes: Buffer, problems: Problems): string | undefined {
  const { client, file, setting, password, keyPassword } = use;
  const store = readPkcs12(bytes, password?.value ? [password.value] : []);
  if (!store)
    return password?.value === undefined
      ? `${setting.key} is a PKCS#12 file, which shows no certificate without ${password?.key}`
      : `${password.key} does not open ${setting.key}`;
  if (keyPassword?.value !== undefined && keyPassword.value !== password?.value)
    return `${keyPassword.key} does not open the key in ${setting.key}, which has the store's password`;
  if (file === 'ca' && store.keys.length === 0 && !store.markedTrusted)
    return `${setting.key} marks no certificate as trusted, as OpenSSL writes it. Import the CA with keytool -importcert`;
  if (client === 'librdkafka' && bytes.includes(RC2))
    problems.unjudged(
      setting.key,
      setting,
      'it is encrypted with RC2, which OpenSSL 3 opens only with its legacy provider',
    );
  return undefined;
}

function faultOf(use: StoreUse, bytes: Buffer, problems: Problems): string | undefined {
  const format = storeFormat(bytes);
  const wrongFormat = formatFault(use, format);
  if (wrongFormat) return wrongFormat;
  if ([use.password, use.keyPassword].some((each) => holdsVariable(each?.value ?? ''))) return undefined;
  if (format === 'PEM') return pemFault(use, bytes.toString('latin1'), problems);
  return format === 'JKS' ? jksFault(use, bytes) : pkcs12Fault(use, bytes, problems);
}

export function checkStores(uses: readonly StoreUse[], files: TlsFiles, problems: Problems): void {
  for (const use of uses) {
    const file = files[use.file];
    if (!file) continue;
    try {
      const fault = faultOf(use, Buffer.from(file.base64, 'base64'), problems);
      if (fault) problems.error('tls-store', use.setting, `${use.client} cannot use TLS: ${fault}.`);
    } catch {
      // The readers throw on damaged bytes.
      problems.error(
        'tls-store',
        use.setting,
        `${use.setting.key} is damaged, or holds no certificate or key.`,
      );
    }
  }
}
