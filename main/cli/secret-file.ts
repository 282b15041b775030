import { MAX_TOKEN_BYTES } from '../../shared/limits.ts';
import { UserError } from '../../shared/user-error.ts';
import { readSmallText } from '../small-file.ts';

export function readSecretFile(path: string, option: string): string {
  const secret = readSmallText(path, MAX_TOKEN_BYTES, option).replace(/[\r\n]+$/, '');
  if (/^[^\r\n\0]+$/.test(secret)) return secret;
  throw new UserError(`${path} must hold the secret alone, on one line, in UTF-8`, option);
}
