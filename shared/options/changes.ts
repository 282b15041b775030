// What differs between the options of a proxy before and after the user changed them.
import * as z from 'zod/mini';
import { isOptionName, OPTIONS, type OptionName, proxyOptions } from './proxy-options.ts';

export const optionsChange = z.object({
  before: proxyOptions,
  options: proxyOptions,
  /** By option, what became of a certificate, key or store. Neither its name nor its contents are kept. */
  files: z.record(z.string(), z.enum(['chosen', 'replaced', 'removed'])),
});

export type OptionsChange = z.infer<typeof optionsChange>;

export interface ChangedOption {
  name: OptionName;
  /** Left out for a file, as a capture keeps nothing of one. */
  from?: string;
  to: string;
}

/** A running proxy takes these on without closing a connection. */
const TAKEN_IN_PLACE: readonly OptionName[] = ['caps', 'versions', 'maxSize', 'records'];

/** The same text for an option that is left out as for one that is empty or has its default. */
function valueText(
  options: Partial<Record<OptionName, string | string[] | boolean>>,
  name: OptionName,
): string {
  const [row, value] = [OPTIONS[name], options[name]];
  if (row.kind === 'switch') return (value ?? row.byDefault) ? 'on' : 'off';
  if (row.kind === 'choice') return String(value ?? row.choices[0]);
  return [value ?? []].flat().join(', ') || (row.kind === 'list' ? 'none' : 'default');
}

export function changedOptions({ before, options, files }: OptionsChange): ChangedOption[] {
  return Object.keys(OPTIONS)
    .filter(isOptionName)
    .flatMap((name): ChangedOption | [] => {
      if (OPTIONS[name].kind === 'file') return files[name] ? { name, to: files[name] } : [];
      const [from, to] = [valueText(before, name), valueText(options, name)];
      return from === to ? [] : { name, from, to };
    });
}

/** Whether the change is to how clients reach Kaftap or Kaftap the brokers, so that clients must connect again. */
export function changesPath(change: OptionsChange): boolean {
  return changedOptions(change).some(({ name }) => !TAKEN_IN_PLACE.includes(name));
}

const PATH_NOTICES = [
  'beyond-loopback',
  'broker-listener-limit',
  'hosts-file-brokers',
  'hosts-file-targets',
  'tls-relayed',
  'tls-unverified',
];

/** The codes of the notices that were about the old options. Each is given anew if it holds for the new ones. */
export function lapsedNotices(change: OptionsChange): string[] {
  const resized = changedOptions(change).some(({ name }) => name === 'maxSize');
  return [
    ...(changesPath(change) ? PATH_NOTICES : []),
    ...(resized ? ['capture-size-limit', 'large-records-size'] : []),
  ];
}
