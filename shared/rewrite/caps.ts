// Edits the caps of a running proxy, in the form that `--cap` takes.
import type { ProxyOptions } from '../options/proxy-options.ts';
import type { VersionRange } from '../protocol/definition.ts';
import { apiName } from '../protocol/schemas.ts';
import { UserError } from '../user-error.ts';
import { ANY, parseRange, parseVersionPolicy } from './versions.ts';

export function capText({ min, max }: VersionRange): string {
  return `${min}..${max === ANY ? '' : max}`;
}

/** The caps of `options`, with that of one API replaced or, for a blank `range`, removed. A bad one is refused. */
export function withCap(
  { versions = 'known', caps = [] }: ProxyOptions,
  apiKey: number,
  range: string,
): string[] {
  const written = (typed: string[]): string[] =>
    [...parseVersionPolicy(versions, typed).caps].map(([key, cap]) => `${apiName(key)}=${capText(cap)}`);
  const own = `${apiName(apiKey)}=`;
  const others = written(caps).filter((cap) => !cap.startsWith(own));
  const bare = range.trim().replace(new RegExp(`^${apiName(apiKey)}\\s*=\\s*`, 'i'), '');
  if (/[=,]/.test(bare))
    throw new UserError(`This field caps only ${apiName(apiKey)}: give one range, such as 3..9`, 'caps');
  return written(bare === '' ? others : [...others, own + capText(parseRange(bare, ''))]);
}
