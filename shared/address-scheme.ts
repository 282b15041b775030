// Whether the part before `://` in an address implies TLS. A listener name such as `INTERNAL://` implies nothing.
import { UserError } from './user-error.ts';

function hasScheme(typed: string, word: RegExp): boolean {
  return [...typed.matchAll(/([\w+.-]{1,64}):\/\//g)].some(([, scheme = '']) =>
    scheme.split(/[_+.-]/).some((part) => word.test(part)),
  );
}

/** True for `SSL://host:9093`, `SASL_SSL://host:9093` and the like, alone or in a list. */
export function asksForTls(typed: string): boolean {
  return hasScheme(typed, /^(ssl|m?tls|https)$/i);
}

export function refuseMixedSchemes(typed: string, option: string): void {
  if (asksForTls(typed) && hasScheme(typed, /^plaintext$/i)) {
    throw new UserError(
      'This list has both TLS and plaintext addresses: give those of one listener only',
      option,
    );
  }
}
