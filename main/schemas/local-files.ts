import { formatBytes } from '../../shared/format.ts';
import { MAX_COMPILE_MS, MAX_SCHEMA_BYTES, MAX_SCHEMA_FILES } from '../../shared/payloads/limits.ts';
import type { LocalType } from '../../shared/payloads/schema.ts';
import { compileFiles, type SchemaFile } from '../../shared/schemas/compile.ts';
import { BadSchema } from '../../shared/schemas/scalars.ts';
import { UserError } from '../../shared/user-error.ts';
import { inTime } from './in-time.ts';
import { parseProto } from './proto-text.ts';

/** The records and messages of the user's .avsc and .proto files. */
export function localTypes(files: SchemaFile[]): LocalType[] {
  const size = files.reduce((sum, { text }) => sum + text.length, 0);
  if (files.length > MAX_SCHEMA_FILES || size > MAX_SCHEMA_BYTES) {
    const limit = `${MAX_SCHEMA_FILES} schema files, of ${formatBytes(MAX_SCHEMA_BYTES)} in all`;
    throw new UserError(`Kaftap reads at most ${limit}`, 'schema');
  }
  try {
    return inTime(MAX_COMPILE_MS, () => compileFiles(files, parseProto));
  } catch (error) {
    throw error instanceof BadSchema
      ? new UserError(`Cannot use the schemas: ${error.message}`, 'schema')
      : error;
  }
}
