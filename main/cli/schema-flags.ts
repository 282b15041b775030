import type { Command } from 'commander';
import { collect } from './flags.ts';

export const REGISTRY_SECRET_VARIABLE = 'KAFTAP_REGISTRY_SECRET';

export interface RegistryFlags {
  schemaRegistry?: string;
  schemaRegistryUser?: string;
  schemaRegistrySecretFile?: string;
  schemaRegistryCa?: string;
}

export interface FormatFlags {
  schema?: string[];
  keyFormat?: string[];
  valueFormat?: string[];
}

export function addRegistryFlags(
  command: Command,
  purpose = "keep the records' schemas in the capture",
): void {
  command
    .optionsGroup('Schema Registry:')
    .option('--schema-registry <url>', purpose)
    .option(
      '--schema-registry-user <name>',
      'for basic authentication; without it, the secret is a bearer token',
    )
    .option('--schema-registry-secret-file <file>', `(default: $${REGISTRY_SECRET_VARIABLE}, or a prompt)`)
    .option('--schema-registry-ca <file>', "its CA (default: the system's roots)")
    .optionsGroup('Options:');
}

export function addFormatFlags(command: Command): void {
  const formats = 'text, json, int, long, double, uuid, protobuf, hex, or a type in a --schema file';
  command
    .optionsGroup('Formats (each may be repeated):')
    .option('--schema <file>', 'decode records with this .avsc or .proto file', collect)
    .option('--key-format <topic=format>', formats, collect)
    .option('--value-format <topic=format>', 'the same for values', collect)
    .optionsGroup('Options:');
}
