// Guesses from a text alone whether it is a secret, or the name of one.

/** Whether a name that a user chose, for a JWT claim or a SASL extension, suggests that its value is secret. */
export function namesSecret(name: string): boolean {
  return /password|passwd|secret|credential|signature|(token|api.?key|private.?key)$/i.test(name);
}

/**
 * Whether text that should be one name also holds a setting such as `password=`, as after a curly quote or a bad
 * indent.
 */
export function holdsSecretSetting(text: string): boolean {
  return /(password|passwd|secret)["'”’]?\s{0,8}[=:]/i.test(text);
}

/** What stands between a name and a password that were typed together. */
const SEPARATOR = /[:/\\=;,|@\s]/g;
const MAX_SEPARATORS = 8;

/** The parts of a user name that could be a password, as in `name:PW`, `name/PW` and `name:PW@host`. */
export function partsAfterName(user: string): string[] {
  const places = [...user.matchAll(SEPARATOR)].slice(0, MAX_SEPARATORS).map(({ index }) => index);
  return places.flatMap((start, at) =>
    [...places.slice(at + 1), user.length].map((end) => user.slice(start + 1, end)),
  );
}

/** Whether a user name goes on with a password, as in `name:password`. A name that equals its password may be right. */
export function holdsPassword(user: string, password: string | undefined): boolean {
  return holdsSecretSetting(user) || (!!password && partsAfterName(user).includes(password));
}

/** Whether text in a field that should be public is a JWT or an Azure connection string. */
export function looksSecret(text: string): boolean {
  // Looking back from the dot keeps the search linear, however long the JWT's header is.
  return /\.eyJ(?<=eyJ[\w-]{8,}\.eyJ)|SharedAccess(Key|Signature)=/.test(text);
}
