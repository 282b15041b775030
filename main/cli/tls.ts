// Turns the TLS flags of `proxy` into what the engine takes: options, and files by content.
import { clientAddress } from '../../shared/api/client-address.ts';
import type { TlsFile, TlsFileOption, TlsFiles } from '../../shared/api/tls-files.ts';
import { MAX_TOKEN_BYTES } from '../../shared/limits.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Recording } from '../engine/recording.ts';
import { readSmallText } from '../small-file.ts';
import { PasswordError, readTlsFile } from '../tls/credentials.ts';
import { openTlsFiles } from '../tls/proxy-tls.ts';
import { askSecret } from './ask.ts';
import { PASSWORD_VARIABLE, type TlsFlags } from './flags.ts';
import { printMessage } from './output.ts';

function givenPasswords(file: string | undefined): string[] {
  const text =
    file === undefined
      ? (process.env[PASSWORD_VARIABLE] ?? '')
      : readSmallText(file, MAX_TOKEN_BYTES, 'passwordFile');
  return text.split(/\r?\n/).filter((line) => line !== '');
}

/** Asks for passwords until every file opens. */
async function unlock(files: TlsFiles, passwords: string[]): Promise<TlsFiles> {
  let askedFor: string | undefined;
  for (;;) {
    try {
      await openTlsFiles({ ...files, passwords });
      return { ...files, passwords };
    } catch (error) {
      if (!(error instanceof PasswordError)) throw error;
      if (askedFor === error.file) printMessage(error.message);
      askedFor = error.file;
      const password = await askSecret(`Password for ${error.file}:`);
      if (!password)
        throw new UserError(`${error.message}: give it in ${PASSWORD_VARIABLE} or --password-file`);
      passwords.push(password);
    }
  }
}

/** `imported` has the files of a client's configuration, which flags replace. */
export async function readTlsFlags(
  flags: ProxyOptions & TlsFlags,
  imported: TlsFiles = {},
): Promise<[ProxyOptions, TlsFiles]> {
  const { ca, cert, key, listenCert, listenKey, listenClientCa, passwordFile, ...options } = flags;
  const read = (option: TlsFileOption): TlsFile | undefined => {
    const path = flags[option];
    if (path !== undefined) return readTlsFile(path, option);
    // The imported key belongs to the imported certificate.
    return option === 'key' && cert !== undefined ? undefined : imported[option];
  };
  const broker = { ca: read('ca'), cert: read('cert'), key: read('key') };
  const client = {
    listenCert: read('listenCert'),
    listenKey: read('listenKey'),
    listenClientCa: read('listenClientCa'),
  };
  if ([...Object.values(broker), options.skipVerify, options.skipNameCheck].some(Boolean)) options.tls = true;
  if (Object.values(client).some(Boolean)) options.listenTls = true;
  const passwords = [...givenPasswords(passwordFile), ...(imported.passwords ?? [])];
  return [options, await unlock({ ...broker, ...client }, passwords)];
}

export function printClientSetup({ capture: { setup }, clientSetup }: Recording): void {
  if (setup?.options.keepHosts) printMessage(`Point clients at ${clientAddress(setup)}.`);
  if (!clientSetup) return;
  if (!setup?.options.listenTls) {
    printMessage(
      'Clients reach Kaftap without TLS: use SASL_PLAINTEXT or PLAINTEXT there, or add --listen-tls.',
    );
    return;
  }
  for (const { client, lines } of clientSetup.settings) {
    printMessage(`Settings for ${client}:`);
    for (const line of lines) printMessage(`  ${line}`);
  }
}
