import { closeSync, openSync } from 'node:fs';
import { devNull } from 'node:os';
import { getSystemErrorMap } from 'node:util';
import { UserError } from '../shared/user-error.ts';

export function errorCode(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

/** The system's own words for a failure, such as "no such file or directory". */
export function errorReason(error: unknown): string {
  const code = errorCode(error);
  const known = code && [...getSystemErrorMap().values()].find(([name]) => name === code)?.[1];
  return known || (error instanceof Error ? error.message : String(error));
}

/** Turns a failed file operation into one clear line. Any other error is our bug, and passes through. */
export function fileError(error: unknown, verb: string, path: string, option?: string): unknown {
  const code = errorCode(error);
  if (code === undefined) return error;
  return new UserError(
    `Cannot ${verb} ${path}: ${code === 'EISDIR' ? 'it is a folder' : errorReason(error)}`,
    option,
  );
}

/** Other threads open files for a moment, so the last few file descriptors cannot be counted on. */
const SPARE_DESCRIPTORS = 4;

export function lacksDescriptors(): boolean {
  const opened: number[] = [];
  try {
    while (opened.length < SPARE_DESCRIPTORS) opened.push(openSync(devNull, 'r'));
    return false;
  } catch (error) {
    return errorCode(error) === 'EMFILE' || errorCode(error) === 'ENFILE';
  } finally {
    for (const descriptor of opened) closeSync(descriptor);
  }
}
