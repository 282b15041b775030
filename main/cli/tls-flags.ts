import type { Command } from 'commander';
import type { TlsFileOption } from '../../shared/api/tls-files.ts';
import { addOptions } from './option-flags.ts';

export const PASSWORD_VARIABLE = 'KAFTAP_TLS_PASSWORD';

/** Each names a file. */
export type TlsFlags = Partial<Record<TlsFileOption | 'passwordFile', string>>;

export function addTlsFlags(command: Command, listens: boolean): void {
  command.optionsGroup('TLS towards the broker (files may be PEM, DER, PKCS#12 or JKS):');
  addOptions(command, 'tls', 'ca', 'cert', 'key', 'skipNameCheck', 'skipVerify');
  if (listens) {
    command.optionsGroup('TLS towards the client:');
    addOptions(command, 'listenTls', 'listenCert', 'listenKey', 'listenClientCa');
  }
  command
    .optionsGroup('Passwords of stores and keys:')
    .option('--password-file <file>', `one a line (default: $${PASSWORD_VARIABLE}, or a prompt)`)
    .optionsGroup('Options:');
}
