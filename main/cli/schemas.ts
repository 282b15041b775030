// Reads the flags of `schema-flags.ts`.
import { basename } from 'node:path';
import type { RegistrySettings } from '../../shared/api/decoding.ts';
import { listed } from '../../shared/format.ts';
import { MAX_SCHEMA_BYTES } from '../../shared/payloads/limits.ts';
import type { LocalType } from '../../shared/payloads/schema.ts';
import { type RecordPart, TOPIC_FORMATS, type TopicFormat } from '../../shared/payloads/topic-formats.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import type { SchemaSearch } from '../records/schema-search.ts';
import type { Registry } from '../registry/registry.ts';
import { localTypes } from '../schemas/local-files.ts';
import { readSmallText } from '../small-file.ts';
import { askSecret } from './ask.ts';
import { type ConfigFlags, PASSWORD_VARIABLE } from './flags.ts';
import { printMessage } from './output.ts';
import { type FormatFlags, REGISTRY_SECRET_VARIABLE, type RegistryFlags } from './schema-flags.ts';
import { readSecretFile } from './secret-file.ts';

async function secretOf(flags: RegistryFlags, filed: string | undefined): Promise<string | undefined> {
  const { schemaRegistryUser: user, schemaRegistrySecretFile: file } = flags;
  if (file !== undefined) return readSecretFile(file, 'schemaRegistrySecretFile');
  const given = filed ?? process.env[REGISTRY_SECRET_VARIABLE];
  if (given || user === undefined) return given;
  const typed = await askSecret(`The registry's password for ${user} (not shown):`);
  if (typed !== undefined) return typed;
  const places = `${REGISTRY_SECRET_VARIABLE} or --schema-registry-secret-file`;
  throw new UserError(`Give this user's password in ${places}`, 'schemaRegistryUser');
}

/**
 * The registry that the flags name, if any, and the other flags. A flag wins over `imported`, whose secret goes to
 * no other address and with no other user than its own.
 */
export async function takeRegistryFlags<Flags extends RegistryFlags>(
  flags: Flags,
  imported?: RegistrySettings,
): Promise<[Registry | undefined, Omit<Flags, keyof RegistryFlags>]> {
  const { schemaRegistry, schemaRegistryUser, schemaRegistrySecretFile, schemaRegistryCa, ...rest } = flags;
  const url = schemaRegistry ?? imported?.url;
  if (url === undefined) {
    if (schemaRegistryUser ?? schemaRegistrySecretFile ?? schemaRegistryCa)
      throw new UserError("Give the registry's address too, as --schema-registry URL");
    return [undefined, rest];
  }
  const filed = url === imported?.url ? imported : undefined;
  const user = schemaRegistryUser ?? filed?.user;
  const settings = {
    ...filed,
    url,
    user,
    secret: await secretOf(flags, user === filed?.user ? filed?.secret : undefined),
  };
  if (schemaRegistryCa !== undefined) {
    settings.ca = (await import('../tls/credentials.ts')).readTlsFile(schemaRegistryCa, 'schemaRegistryCa');
    settings.caPassword = process.env[PASSWORD_VARIABLE];
  }
  const registry = await (await import('../registry/registry.ts')).Registry.open(settings);
  if (schemaRegistry === undefined) printMessage(`Schemas come from ${registry.name}, which the file names.`);
  return [registry, rest];
}

function topicFormat(text: string, part: RecordPart, types: LocalType[]): TopicFormat {
  const [, topic, given] = /^\s*([^=\s]+)\s*=\s*(\S+)\s*$/.exec(text) ?? [];
  if (!topic || !given)
    throw new UserError('Give a topic and its format, as in orders=long', `${part}Format`);
  const names = [...TOPIC_FORMATS.keys(), ...types.map(({ name }) => name)];
  const format = [given, given.toLowerCase()].find((each) => names.includes(each));
  if (!format)
    throw new UserError(`There is no format "${given}", only ${listed(names, 30)}`, `${part}Format`);
  return { topic, part, format };
}

async function importedRegistry(flags: ConfigFlags): Promise<RegistrySettings | undefined> {
  if ((flags.config ?? flags.section ?? flags.appProfile) === undefined) return undefined;
  const configs = await (await import('./config.ts')).readConfigFlags(flags, false);
  return (await import('../check/import-config.ts')).registryAmong(configs);
}

interface ChosenSchemas {
  /** Fetches all that the capture names, so that no record waits for its schema. Call it again if that grows. */
  applyTo(capture: Capture): Promise<void>;
  close(): Promise<void>;
}

/** Refuses bad flags before a capture is read. */
export async function readSchemaFlags(
  flags: ConfigFlags & RegistryFlags & FormatFlags,
): Promise<ChosenSchemas> {
  const files = [...new Set(flags.schema)].map((path) => ({
    name: basename(path),
    text: readSmallText(path, MAX_SCHEMA_BYTES, 'schema'),
  }));
  const types = localTypes(files);
  const formats = (['key', 'value'] as const).flatMap((part) =>
    (flags[`${part}Format`] ?? []).map((text) => topicFormat(text, part, types)),
  );
  const [registry] = await takeRegistryFlags(flags, await importedRegistry(flags));
  let applied = false;
  let search: SchemaSearch | undefined;
  return {
    async applyTo(capture) {
      if (!applied) capture.payloads.configure(formats, types);
      applied = true;
      if (!registry) return;
      if (search) return search.catchUp().then(() => capture.schemas.settled());
      capture.schemas.use(registry);
      search = new (await import('../records/schema-search.ts')).SchemaSearch(capture);
      await search.finish();
    },
    close: async () => registry?.close(),
  };
}

export function printRegistryProblem({ schemas }: Capture): void {
  if (schemas.shortfall) printMessage(`warning: ${schemas.shortfall}`);
}
