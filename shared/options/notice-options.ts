// A notice is stored in the capture as text, with flags. Its code says which options that text names.
import type { OptionName } from './proxy-options.ts';

const NAMED_OPTIONS = new Map<string, OptionName[]>([
  ['capture-size-limit', ['maxSize']],
  ['tls-relayed', ['tls', 'listenTls']],
]);

export function optionsOfNotice(code: string): OptionName[] {
  return NAMED_OPTIONS.get(code) ?? [];
}
