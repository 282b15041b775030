// A client's configuration file, with the certificates and stores that it names.
import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { TlsFile, TlsFiles } from '../../shared/api/tls-files.ts';
import type { ClientTls } from '../../shared/client-config/connection.ts';
import {
  type ClientConfig,
  type ReadingChoices,
  readConfig,
} from '../../shared/client-config/read-config.ts';
import { type ConfigEnvironment, Problems } from '../../shared/client-config/settings.ts';
import { type TokenDetails, withPaths } from '../../shared/client-config/token-details.ts';
import { MAX_CONFIG_BYTES } from '../../shared/limits.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import { readSmallFile } from '../small-file.ts';
import { inlinePem, readTlsFile } from '../tls/credentials.ts';
import { checkStores } from './store-problems.ts';

/** It holds secrets: never give it to a window, a file or a log. */
export interface ImportedConfig extends Omit<ClientConfig, 'tls'> {
  name: string;
  tls: Pick<ProxyOptions, 'tls' | 'skipVerify' | 'skipNameCheck'>;
  tlsFiles: TlsFiles;
}

export interface ImportChoices extends ReadingChoices {
  /** The file came from another machine, so it may read no file and no variable of this one. */
  foreign?: boolean;
}

const NOTHING: ConfigEnvironment = { variable: () => undefined, file: () => undefined };

/** A client takes a relative path from its own working folder, which is often where its configuration is. */
function located(path: string, folder: string): string {
  return existsSync(path) || !existsSync(resolve(folder, path)) ? path : resolve(folder, path);
}

function surroundingsOf(folder: string): ConfigEnvironment {
  return {
    variable: (name) => process.env[name],
    file(path) {
      try {
        return readSmallFile(located(path, folder), MAX_CONFIG_BYTES, 'config');
      } catch {
        // The variable stays unexpanded, and is reported as that.
        return undefined;
      }
    },
  };
}

function tlsFilesOf(tls: ClientTls, folder: string | undefined, problems: Problems): TlsFiles {
  function load(what: string, value: string | undefined): TlsFile | undefined {
    if (value === undefined) return undefined;
    if (value.includes('-----BEGIN')) return inlinePem(`the ${what} in the configuration`, value);
    if (folder === undefined) {
      problems.warning(
        'tls-file',
        undefined,
        `The ${what} is not read, as an uploaded file may name no other.`,
      );
      return undefined;
    }
    try {
      // Such a value is a key without its PEM heading, or includes the next line, so it is never quoted.
      if (/[\n=]/.test(value) || value.length > 1000) throw new UserError('It is neither a path nor PEM');
      const path = located(value, folder);
      if (!existsSync(path) || !statSync(path).isDirectory()) return readTlsFile(path);
      problems.warning(
        'tls-file',
        undefined,
        `The ${what} is a folder. Kaftap uses the system's roots instead.`,
      );
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      problems.error('tls-file', undefined, `The ${what} cannot be used. ${error.message}.`);
    }
    return undefined;
  }
  const files = {
    ca: load('CA file', tls.ca) ?? load('trust store', tls.truststore),
    cert: load('certificate', tls.cert) ?? load('key store', tls.keystore),
    key: load('key', tls.key),
    passwords: [tls.truststorePassword, tls.keystorePassword, tls.keyPassword].flatMap((each) => each ?? []),
  };
  checkStores(tls.uses, files, problems);
  return files;
}

/** An uploaded file's CA is not read. Its other files are refused when the check asks for consent. */
function locatedDetails(
  details: TokenDetails | undefined,
  folder: string | undefined,
  problems: Problems,
): TokenDetails | undefined {
  const request = details?.request;
  if (!request) return details;
  if (folder) return { request: withPaths(request, (path) => located(path, folder)) };
  if (!request.ca || 'text' in request.ca) return details;
  problems.unjudged("the token endpoint's CA file", undefined, 'an uploaded file may name no other');
  return { request: { ...request, ca: undefined } };
}

/** Reads files and variables only: nothing that the configuration names is run or called. */
export function importConfig(path: string, choices: ImportChoices = {}): ImportedConfig {
  const bytes = readSmallFile(path, MAX_CONFIG_BYTES, 'config');
  const name = basename(path);
  const folder = choices.foreign ? undefined : dirname(resolve(path));
  let config: ClientConfig;
  try {
    config = readConfig(name, bytes, folder ? surroundingsOf(folder) : NOTHING, choices);
  } catch (error) {
    throw error instanceof UserError
      ? new UserError(`Cannot import ${name}: ${error.message}`, 'config')
      : error;
  }
  const { tls, login } = config;
  const problems = new Problems();
  const tlsFiles = tls ? tlsFilesOf(tls, folder, problems) : {};
  return {
    ...config,
    name,
    login: login?.token?.kind === 'python' ? { ...login, token: { ...login.token, folder } } : login,
    tls: {
      tls: tls !== undefined,
      skipVerify: tls?.verifyChain === false,
      skipNameCheck: tls?.verifyName === false,
    },
    tlsFiles,
    tokenDetails: locatedDetails(config.tokenDetails, folder, problems),
    problems: [...config.problems, ...problems.list],
  };
}
