import type { KeyObject, X509Certificate } from 'node:crypto';

/** What a file holds, whatever its format. A reader throws on bytes that it cannot make sense of. */
export interface Store {
  certificates: X509Certificate[];
  /** Keys are opened only when asked for, as a trust store needs none. Undefined: no password fits. */
  keys: (() => KeyObject | undefined)[];
  /** Whether a PKCS#12 file marks a certificate as trusted, without which Java takes it for no root. */
  markedTrusted?: boolean;
}

/** The first result that any of the passwords gives. */
export function withAnyPassword<Result>(
  passwords: readonly string[],
  open: (password: string) => Result | undefined,
): Result | undefined {
  for (const password of passwords) {
    const result = open(password);
    if (result !== undefined) return result;
  }
  return undefined;
}
