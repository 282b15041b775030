import { existsSync } from 'node:fs';
import { unquoted } from '../../shared/address.ts';
import type { CheckOptions, ConfigNotes } from '../../shared/api/check.ts';
import { type Login, sameRecipient, type TokenSource } from '../../shared/client-config/login.ts';
import { credentialsSent, type TokenDetails } from '../../shared/client-config/token-details.ts';
import { CHECK_STAGE_TIMEOUT_MS, MAX_CHECK_SECONDS } from '../../shared/limits.ts';
import { UserError } from '../../shared/user-error.ts';
import type { ImportedConfig } from './import-config.ts';
import { endpointName } from './tokens/oidc.ts';

/** What the check does after the login, validated. */
export interface Actions {
  topic: string | undefined;
  group: string | undefined;
  produce: boolean;
  holdMs: number;
  timeoutMs: number;
}

function milliseconds(typed: string | undefined, option: string): number | undefined {
  const text = unquoted(typed ?? '');
  if (text === '') return undefined;
  const seconds = Number(/^(\d+(?:\.\d+)?) ?s?$/.exec(text)?.[1]);
  if (seconds > 0 && seconds <= MAX_CHECK_SECONDS) return seconds * 1000;
  throw new UserError(`"${text}" is not a number of seconds, above 0 and up to ${MAX_CHECK_SECONDS}`, option);
}

export function parseActions(options: CheckOptions): Actions {
  const topic = unquoted(options.topic ?? '') || undefined;
  if (topic && !/^[\w.-]{1,249}$/.test(topic))
    throw new UserError(`"${topic}" is not a topic name, which has only letters, digits and . _ -`, 'topic');
  if (options.produce && !topic) throw new UserError('Name the topic that gets the record', 'topic');
  return {
    topic,
    group: unquoted(options.group ?? '') || undefined,
    produce: options.produce ?? false,
    holdMs: milliseconds(options.hold, 'hold') ?? 0,
    timeoutMs: milliseconds(options.timeout, 'timeout') ?? CHECK_STAGE_TIMEOUT_MS,
  };
}

/** What a source does on this machine, to follow "Kaftap would". Undefined when there is nothing to agree to. */
export function actionOf(source: TokenSource | undefined, details?: TokenDetails): string | undefined {
  if (!source) return undefined;
  switch (source.kind) {
    case 'file':
      // A path that names no file may be the token itself, so it is not quoted.
      return `read a token from ${existsSync(source.path) ? `the file ${source.path}` : 'a file that is not there yet'}`;
    case 'env':
      return `read a token from the environment variable ${source.name}`;
    case 'command':
      return `run the command ${source.command}`;
    case 'callback':
      return `load and call the JavaScript callback ${source.reference}`;
    case 'python':
      return `run the Python callback ${source.reference} with ${source.interpreter || 'the default Python'}`;
    case 'oidc':
      return `send ${credentialsSent(details?.request)} to ${endpointName(source.endpoint) ?? 'the token endpoint'}`;
    case 'msk':
      return `sign an MSK token with this machine's AWS credentials${source.profile ? ` (profile ${source.profile})` : ''}${source.role ? ` (role ${source.role})` : ''}`;
    case 'typed':
    case 'unsecured':
      return undefined;
    default:
      // A new kind of source fails to compile here, so it cannot run without the user's consent.
      return source satisfies never;
  }
}

export function configNotes(config: ImportedConfig): ConfigNotes {
  const { name, format, reader, notes, sections, keys, problems, untried } = config;
  return { name, format, reader, notes, sections, keys, problems, untried };
}

/** A file's secret goes only where the file would send it: not to another user, endpoint or callback. */
export function secretFor(login: Login, config: ImportedConfig | undefined): string | undefined {
  return sameRecipient(login, config?.login) ? config?.secret : undefined;
}

/** As with its secret, the rest of a file's token request goes only to the file's own endpoint or role. */
export function tokenDetailsFor(
  login: Login | undefined,
  config: ImportedConfig | undefined,
): TokenDetails | undefined {
  const roleOf = (source: TokenSource | undefined): string | undefined =>
    source?.kind === 'msk' ? source.role : undefined;
  const same =
    login && sameRecipient(login, config?.login) && roleOf(login.token) === roleOf(config?.login?.token);
  return same ? config?.tokenDetails : undefined;
}
