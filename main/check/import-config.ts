// A client's configuration file, with the certificates and stores that it names.

import { existsSync, statSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import type { RegistrySettings } from '../../shared/api/decoding.ts';
import type { TlsFile, TlsFiles } from '../../shared/api/tls-files.ts';
import type { ClientTls } from '../../shared/client-config/connection.ts';
import type { JaasFile } from '../../shared/client-config/jaas-file.ts';
import type { RegistryConfig } from '../../shared/client-config/registry-config.ts';
import { Problems } from '../../shared/client-config/settings.ts';
import { type TokenDetails, withPaths } from '../../shared/client-config/token-details.ts';
import { holdsVariable } from '../../shared/client-config/variables.ts';
import {
  chooseClients,
  type DistinctClient,
  distinctClients,
} from '../../shared/config-files/choose-clients.ts';
import { withFileKeys } from '../../shared/config-files/file-keys.ts';
import type { ClientRole, Surroundings } from '../../shared/config-files/file-kind.ts';
import { type FileChoices, type FileClient, readClients } from '../../shared/config-files/read-clients.ts';
import { listed } from '../../shared/format.ts';
import { MAX_CONFIG_BYTES } from '../../shared/limits.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { UserError } from '../../shared/user-error.ts';
import { readSmallFile } from '../small-file.ts';
import { inlinePem, readTlsFile } from '../tls/credentials.ts';
import { checkStores } from './store-problems.ts';

/** It holds secrets: never give it to a window, a file or a log. */
export interface ImportedConfig extends Omit<FileClient, 'tls' | 'registry'> {
  name: string;
  /** Reads its CA only when it is wanted, as a login needs no registry. It may throw a `UserError`. */
  registry: (() => RegistrySettings) | undefined;
  /** The file's clients that connect and log in this way. */
  sections: string[];
  roles: ClientRole[];
  tls: Pick<ProxyOptions, 'tls' | 'skipVerify' | 'skipNameCheck'>;
  tlsFiles: TlsFiles;
}

/** A file as it was read, so that it can be imported again with other choices. */
export interface ConfigSource {
  name: string;
  bytes: Uint8Array;
  /** Undefined if the file came from another machine, so that it may read no file and no variable of this one. */
  folder: string | undefined;
}

export interface ImportChoices extends FileChoices {
  /** What the user gave for variables that are not set. */
  values?: Record<string, string>;
  section?: string;
  /** Also the clients that the application may not have, after the others. */
  withOptional?: boolean;
}

/** A client takes a relative path from its own working folder, which is often where its configuration is. */
function located(path: string, folder: string): string {
  return existsSync(path) || !existsSync(resolve(folder, path)) ? path : resolve(folder, path);
}

function surroundingsOf(folder: string | undefined, values: Record<string, string>): Surroundings {
  const own = (all: Record<string, string | undefined>, name: string): string | undefined =>
    Object.hasOwn(all, name) ? all[name] : undefined;
  const read = (path: string): Uint8Array | undefined => {
    try {
      return readSmallFile(path, MAX_CONFIG_BYTES, 'config');
    } catch {
      // Whatever named the file reports that it is missing.
      return undefined;
    }
  };
  return {
    variable: (name) => own(values, name) ?? (folder ? own(process.env, name) : undefined),
    variableNames: () => (folder ? Object.keys(process.env) : []),
    file: (path) => (folder ? read(located(path, folder)) : undefined),
    beside: (path) => (folder ? read(resolve(folder, path)) : undefined),
  };
}

function tlsFilesOf(tls: ClientTls, folder: string | undefined, problems: Problems): TlsFiles {
  function load(what: string, value: string | undefined): TlsFile | undefined {
    if (value === undefined) return undefined;
    if (value.includes('-----BEGIN')) return inlinePem(`the ${what} in the configuration`, value);
    // The variable is reported already.
    if (holdsVariable(value)) return undefined;
    if (folder === undefined) {
      problems.unjudged(`the ${what}`, undefined, 'it is not read, as an uploaded file may name no other');
      return undefined;
    }
    try {
      // Such a value is a key without its PEM heading, or includes the next line, so it is never quoted.
      if (/[\n=]/.test(value) || value.length > 1000) throw new UserError('It is neither a path nor PEM');
      const path = located(value, folder);
      if (!existsSync(path) || !statSync(path).isDirectory()) return readTlsFile(path);
      problems.unjudged(
        `the ${what}`,
        undefined,
        "it is a folder, so the check uses the system's roots instead",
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

/** An uploaded file's CA is not read, so the system's roots apply. */
function registrySettings({ ca, ...rest }: RegistryConfig, folder: string | undefined): RegistrySettings {
  if (ca?.includes('-----BEGIN')) return { ...rest, ca: inlinePem("the registry's CA", ca) };
  if (!ca || !folder) return rest;
  const path = located(ca, folder);
  if (!existsSync(path))
    throw new UserError("The Schema Registry's CA file, which the configuration names, does not exist");
  return { ...rest, ca: readTlsFile(path) };
}

/** An uploaded file's CA is not read. Its other files are refused when the check asks for consent. */
function locatedDetails(
  details: TokenDetails | undefined,
  folder: string | undefined,
  problems: Problems,
): TokenDetails | undefined {
  const request = details?.request;
  if (!request) return details;
  if (folder) {
    const found = withPaths(request, (path) => located(path, folder));
    if (found.ca && 'path' in found.ca && existsSync(found.ca.path) && statSync(found.ca.path).isDirectory())
      problems.unjudged(
        'https.ca.location',
        undefined,
        "given a folder, libcurl also needs the CA file that it was built with, which a wheel's often lacks. Name a file instead",
      );
    return { request: found };
  }
  if (!request.ca || 'text' in request.ca) return details;
  problems.unjudged("the token endpoint's CA file", undefined, 'an uploaded file may name no other');
  return { request: { ...request, ca: undefined } };
}

export function loadConfig(path: string, foreign = false): ConfigSource {
  const bytes = readSmallFile(path, MAX_CONFIG_BYTES, 'config');
  return { name: basename(path), bytes, folder: foreign ? undefined : dirname(resolve(path)) };
}

export function loadJaasFile(path: string): JaasFile {
  return { name: basename(path), bytes: readSmallFile(path, MAX_CONFIG_BYTES, 'jaas') };
}

/**
 * One configuration for each distinct client, and at least one. It reads files and variables only: nothing that
 * the configuration names is run or called.
 */
export function importConfigs(source: ConfigSource, choices: ImportChoices = {}): ImportedConfig[] {
  const { name, bytes, folder } = source;
  let clients: FileClient[];
  try {
    clients = readClients(name, bytes, surroundingsOf(folder, choices.values ?? {}), choices);
  } catch (error) {
    throw error instanceof UserError
      ? new UserError(`Cannot import ${name}: ${error.message}`, error.option ?? 'config')
      : error;
  }
  const chosen = chooseClients(name, clients, choices.section);
  const all = distinctClients([...chosen, ...clients.filter((client) => !chosen.includes(client))]);
  if (choices.withOptional) return all.map((distinct) => imported(source, distinct));
  const left = all.flatMap(({ client, sections }) => (chosen.includes(client) ? [] : sections));
  const note =
    left.length > 0
      ? [`Other clients would connect differently, and are left out: ${listed(left, 20)}.`]
      : [];
  return distinctClients(chosen)
    .map((distinct) => imported(source, distinct))
    .map((config) => ({ ...config, notes: [...config.notes, ...note] }));
}

function imported(
  { name, folder }: ConfigSource,
  { client: config, sections, roles }: DistinctClient,
): ImportedConfig {
  const { tls, login, registry } = config;
  const problems = new Problems();
  const tlsFiles = tls ? tlsFilesOf(tls, folder, problems) : {};
  return {
    ...config,
    name,
    sections,
    roles,
    login: login?.token?.kind === 'python' ? { ...login, token: { ...login.token, folder } } : login,
    tls: {
      tls: tls !== undefined,
      skipVerify: tls?.verifyChain === false,
      skipNameCheck: tls?.verifyName === false,
    },
    tlsFiles,
    registry: registry && (() => registrySettings(registry, folder)),
    tokenDetails: locatedDetails(config.tokenDetails, folder, problems),
    problems: [
      ...config.problems,
      ...problems.list.map((problem) => ({
        ...problem,
        message: withFileKeys(problem.message, config.keys),
      })),
    ],
  };
}

/** For a user who imports a file for its registry alone. */
export function registryAmong(configs: ImportedConfig[]): RegistrySettings {
  const settings = configs.find(({ registry }) => registry)?.registry?.();
  if (settings) return settings;
  throw new UserError(
    `${configs[0]?.name} has no schema.registry.url, or it needs a variable that is not set`,
    'config',
  );
}
