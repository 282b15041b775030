import * as z from 'zod/mini';
import type { tlsFile } from '../options/option-row.ts';
import { TLS_FILE_OPTIONS } from '../options/proxy-options.ts';

export const tlsFiles = z.strictObject({
  ...TLS_FILE_OPTIONS,
  /** Tried in turn on each store and encrypted key. */
  passwords: z.optional(z.array(z.string())),
});

export type TlsFile = z.infer<typeof tlsFile>;
/** The secret half of the proxy's TLS options. It travels beside `ProxyOptions` and is never stored. */
export type TlsFiles = z.infer<typeof tlsFiles>;
export type TlsFileOption = Exclude<keyof TlsFiles, 'passwords'>;

export const TLS_FILE_NAMES: readonly TlsFileOption[] = Object.keys(TLS_FILE_OPTIONS).filter(
  (name): name is TlsFileOption => name in TLS_FILE_OPTIONS,
);

/** What each file in use is called. */
export type TlsFileLabels = Partial<Record<TlsFileOption, string>>;
