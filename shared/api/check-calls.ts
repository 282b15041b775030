// The calls behind "Check a login". A window describes a token source, but only the front may allow one
// that reads a file or variable, runs code or uses the machine's credentials.

import * as z from 'zod/mini';
import type { ProxyOptions } from '../options/proxy-options.ts';
import { type CheckOptions, type ConfigSummary, checkOptions } from './check.ts';
import type { Answered, Outcome } from './engine.ts';
import type { NamedCapture } from './named-capture.ts';
import { type TlsFiles, tlsFiles } from './tls-files.ts';

export const checkRequest = z.extend(checkOptions, {
  files: tlsFiles,
  /** Without it, the imported file's secret is used. */
  secret: z.optional(z.string()),
  /** A `ConfigSummary.id`. */
  config: z.optional(z.int()),
  joinProxy: z.optional(z.boolean()),
});

export type CheckRequest = z.infer<typeof checkRequest>;

export interface CheckHostApi {
  /** Lets the user pick a client's configuration, and gives one summary for each distinct client. Null when they cancel. */
  chooseConfig(): Promise<Answered<{ configs: ConfigSummary[] }> | null>;
  /** Lets the user pick a client's configuration, and uses its Schema Registry. Null when they cancel. */
  chooseRegistryConfig(): Promise<Outcome | null>;
  /** Imports the file again with a profile, which may be empty, and with values for its unresolved variables. */
  completeConfig(
    config: number,
    appProfile: string,
    values: Record<string, string>,
  ): Promise<Answered<{ configs: ConfigSummary[] }>>;
  /** Imports it again with a JAAS file that the user picks. Null when they cancel. */
  chooseJaasFile(config: number): Promise<Answered<{ configs: ConfigSummary[] }> | null>;
  /**
   * Reads the file and its stores again, and tells what changed of the parts that a window never sees. `config`
   * is the same client as before. An upload stays as it was.
   */
  rereadConfig(
    config: number,
  ): Promise<
    Answered<{ configs: ConfigSummary[]; config: ConfigSummary; newSecret: boolean; newTls: boolean }>
  >;
  /** Whether the running proxy has the file's TLS settings, certificates and stores. */
  proxyHasTlsOf(config: number): Promise<boolean>;
  /** As `startProxy`, with the certificates, stores and Schema Registry of an imported file. */
  startProxyWith(
    config: number,
    options: ProxyOptions,
    files: TlsFiles,
    capture: NamedCapture,
  ): Promise<Outcome>;
  /** Resolves once the check runs: see `checkReport`. Null when the user declines its token source. */
  startCheck(request: CheckRequest, capture: NamedCapture): Promise<Outcome | null>;
  profileNames(): Promise<Answered<{ names: string[] }>>;
  /** Replaces a profile of that name. Of an imported file, only its place is kept. */
  saveProfile(name: string, options: CheckOptions, config: number | null): Promise<Outcome>;
  /** Its file, if it has one, is imported anew. `missing` asks for a value that was not kept. */
  openProfile(
    name: string,
  ): Promise<Answered<{ options: CheckOptions; config?: ConfigSummary; missing?: Outcome }>>;
  removeProfile(name: string): Promise<Outcome>;
  /** Brings back a profile that was removed since Kaftap started. */
  restoreProfile(name: string): Promise<Outcome>;
}
