// Tokens that need nothing run and nothing called.
import { existsSync } from 'node:fs';
import { toBase64Url, toUtf8 } from '../../../shared/bytes.ts';
import { MAX_TOKEN_BYTES } from '../../../shared/limits.ts';
import { readSmallText } from '../../small-file.ts';
import { type Source, TokenError } from './source.ts';

const UNSECURED_LIFETIME_SECONDS = 3600;

export function typedSource(secret: string | undefined): Source {
  return { name: 'your input', fetch: async () => ({ value: secret ?? '' }) };
}

/** Read anew each time, as Kubernetes and others replace such files. */
export function fileSource(path: string): Source {
  return {
    // A path that names no file may be the token itself, so it is not quoted.
    name: existsSync(path) ? `the file ${path}` : 'the token file',
    fetch: async () => ({ value: readSmallText(path, MAX_TOKEN_BYTES, 'token') }),
  };
}

/** Text that does not look like a name may be the token itself. */
export function isVariableName(text: string): boolean {
  return /^[A-Z_][A-Z\d_]{0,63}$/.test(text);
}

export function variableSource(variable: string): Source {
  return {
    name: 'the environment',
    async fetch() {
      const value = process.env[variable];
      if (value !== undefined) return { value };
      throw new TokenError(
        isVariableName(variable)
          ? `The environment variable ${variable} is not set`
          : 'No such environment variable is set. Give its name, not its value',
      );
    },
  };
}

export function unsecuredSource(claims: Record<string, string>): Source {
  return {
    name: 'the claims in the configuration',
    async fetch() {
      const iat = Math.floor(Date.now() / 1000);
      const parts = [{ alg: 'none' }, { ...claims, iat, exp: iat + UNSECURED_LIFETIME_SECONDS }];
      return { value: `${parts.map((part) => toBase64Url(toUtf8(JSON.stringify(part)))).join('.')}.` };
    },
  };
}
