// A *set-up* is the proxy's form, kept for another day. It holds no password, key or store.
import * as z from 'zod/mini';
import { proxyOptions } from '../options/proxy-options.ts';
import type { Answered, Outcome } from './engine.ts';
import { TLS_FILE_NAMES } from './tls-files.ts';

export const setUp = z.object({
  options: proxyOptions,
  /** The names of its certificates and keys, so that the window can ask for them again. */
  files: z.partialRecord(z.enum(TLS_FILE_NAMES), z.string()),
  /** The trusted CA, if it is PEM. Only its certificates are kept, which are public. */
  ca: z.optional(z.string()),
});

export const namedSetUp = z.extend(setUp, { name: z.string() });

export type SetUp = z.infer<typeof setUp>;
export type NamedSetUp = z.infer<typeof namedSetUp>;

export interface SetUpHostApi {
  /** `last` is what the proxy was last started or changed with. */
  setUps(): Promise<Answered<{ last?: SetUp; named: NamedSetUp[] }>>;
  /** Replaces the set-up of that name or, for null, the last one. */
  saveSetUp(name: string | null, setUp: SetUp): Promise<Outcome>;
  removeSetUp(name: string): Promise<Outcome>;
}
