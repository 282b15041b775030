import type { Kind } from './stand-ins.ts';

/** The ways to replace a piece of text, by what is known of it. */
export interface Scrubber {
  name(kind: Kind, name: string): string;
  /** `HOST:PORT`, a URL, or a list of either. */
  address(address: string): string;
  /** A sentence that may mention names. */
  text(text: string): string;
}

/** Applies `replace` to a value that may be absent. */
export function ifPresent<Value>(
  value: Value | undefined,
  replace: (value: Value) => Value,
): Value | undefined {
  return value === undefined ? undefined : replace(value);
}
