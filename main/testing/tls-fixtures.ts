import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import type { TlsFile } from '../../shared/api/tls-files.ts';

/** Of the stores and encrypted keys that fixtures/tls/make.sh writes. */
export const STORE_PASSWORD = 'store-secret';

export function tlsPath(name: string): string {
  return fileURLToPath(new URL(`../../fixtures/tls/${name}`, import.meta.url));
}

export function tlsText(name: string): string {
  return readFileSync(tlsPath(name), 'utf8');
}

export function tlsFile(name: string, bytes: Buffer = readFileSync(tlsPath(name))): TlsFile {
  return { name, base64: bytes.toString('base64') };
}
