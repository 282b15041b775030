// What the user says about how records are read: a Schema Registry, schema files, and each topic's formats.
import * as z from 'zod/mini';
import { tlsFile } from '../options/option-row.ts';
import type { TopicFormat } from '../payloads/topic-formats.ts';
import type { Outcome } from './engine.ts';

/** It holds secrets: never give it to a window, a file or a log. */
export const registrySettings = z.strictObject({
  url: z.string(),
  user: z.optional(z.string()),
  /** The user's password or, without a user, a bearer token. */
  secret: z.optional(z.string()),
  ca: z.optional(tlsFile),
  caPassword: z.optional(z.string()),
});

export type RegistrySettings = z.infer<typeof registrySettings>;

export const schemaFile = z.strictObject({ name: z.string(), text: z.string() });
export const topicFormat = z.strictObject({
  topic: z.string().check(z.maxLength(1000)),
  part: z.enum(['key', 'value']),
  format: z.string().check(z.maxLength(2000)),
});

/** It holds no secret. */
export interface DecodingState {
  registry: { url: string; waiting: boolean; problem: string | undefined } | null;
  /** How many of a registry's schemas the capture has. */
  schemas: number;
  /** The names of the schema files, and of the records and messages in them. */
  files: string[];
  types: string[];
  formats: TopicFormat[];
}

/** Each change holds for this capture and for later ones. Only the topics' formats outlast Kaftap. */
export interface DecodingApi {
  decoding(): Promise<DecodingState>;
  setRegistry(settings: RegistrySettings | null): Promise<Outcome>;
  /** Replaces any file of the same name. If one is refused, none is added. */
  addSchemaFiles(files: z.infer<typeof schemaFile>[]): Promise<Outcome>;
  removeSchemaFiles(): Promise<Outcome>;
  /** An empty `format` leaves the choice to Kaftap. */
  setTopicFormat(format: TopicFormat): Promise<Outcome>;
}
