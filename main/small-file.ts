import {
  closeSync,
  existsSync,
  mkdirSync,
  openSync,
  readFileSync,
  readSync,
  renameSync,
  writeFileSync,
} from 'node:fs';
import { dirname } from 'node:path';
import type * as z from 'zod/mini';
import { formatBytes } from '../shared/format.ts';
import { UserError } from '../shared/user-error.ts';
import { errorCode, errorReason, fileError } from './system-error.ts';

/** A path that does not exist may be a secret that was typed in place of a path, so the error does not repeat it. */
function readError(error: unknown, path: string, option: string | undefined): unknown {
  if (existsSync(path)) return fileError(error, 'read', path, option);
  const reason = errorCode(error) === 'EACCES' ? errorReason(error) : 'there is no such file';
  return new UserError(`Cannot read the file: ${reason}. Give a file's path, not its contents`, option);
}

/** Reads no more than the limit, so it suits a pipe or a device as well. */
export function readSmallFile(path: string, maxBytes: number, option?: string): Buffer {
  const buffer = Buffer.alloc(maxBytes + 1);
  let length = 0;
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let read = 1; read > 0 && length < buffer.length; length += read)
      read = readSync(descriptor, buffer, length, buffer.length - length, null);
  } catch (error) {
    throw readError(error, path, option);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
  if (length > maxBytes)
    throw new UserError(`Cannot read ${path}: it is over ${formatBytes(maxBytes)}`, option);
  return buffer.subarray(0, length);
}

/** Without a byte order mark. */
export function readSmallText(path: string, maxBytes: number, option: string): string {
  return new TextDecoder().decode(readSmallFile(path, maxBytes, option));
}

/** Replaces one of Kaftap's own files whole or not at all. Only its owner can read it. */
export function writeJsonFile(path: string, value: object): void {
  try {
    writeFileSync(`${path}.new`, JSON.stringify(value, null, 2), { mode: 0o600 });
    renameSync(`${path}.new`, path);
  } catch (error) {
    throw fileError(error, 'write', path);
  }
}

/** Undefined if there is no such file. One that cannot be read is an error, so that saving never replaces it. */
export function readOwnFile<Value>(path: string, schema: z.ZodMiniType<Value>): Value | undefined {
  if (!existsSync(path)) return undefined;
  try {
    return schema.parse(JSON.parse(readFileSync(path, 'utf8')));
  } catch (error) {
    if (errorCode(error)) throw fileError(error, 'read', path);
    throw new UserError(`${path} is damaged, or from a newer Kaftap. Mend or remove it`);
  }
}

/** As `writeJsonFile`, in a folder that may not exist yet. */
export function writeOwnFile(path: string, value: object): void {
  try {
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw fileError(error, 'write', path);
  }
  writeJsonFile(path, value);
}
