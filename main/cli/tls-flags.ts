import type { Command } from 'commander';
import type { TlsFileOption } from '../../shared/api/tls-files.ts';

export const PASSWORD_VARIABLE = 'KAFTAP_TLS_PASSWORD';

/** Each names a file. */
export type TlsFlags = Partial<Record<TlsFileOption | 'passwordFile', string>>;

export function addTlsFlags(command: Command, listens: boolean): void {
  command
    .optionsGroup('TLS towards the broker (files may be PEM, DER, PKCS#12 or JKS):')
    .option('--tls', 'use TLS; any other option of this group implies it')
    .option('--ca <file>', "trust these certificates (default: the system's)")
    .option('--cert <file>', 'show this client certificate')
    .option('--key <file>', 'its private key, unless --cert holds it')
    .option('--skip-name-check', 'accept a trusted certificate that is for another host')
    .option('--skip-verify', 'accept any certificate; anyone on the way can then read the login');
  if (listens) {
    command
      .optionsGroup('TLS towards the client:')
      .option('--listen-tls', 'use TLS; any other option of this group implies it')
      .option('--listen-cert <file>', 'show this certificate (default: one from a local CA)')
      .option('--listen-key <file>', 'its private key, unless --listen-cert holds it')
      .option('--listen-client-ca <file>', 'demand a client certificate that these signed');
  }
  command
    .optionsGroup('Passwords of stores and keys:')
    .option('--password-file <file>', `one a line (default: $${PASSWORD_VARIABLE}, or a prompt)`)
    .optionsGroup('Options:');
}
