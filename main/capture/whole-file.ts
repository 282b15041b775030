import { randomBytes } from 'node:crypto';
import { closeSync, existsSync, fsyncSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { UserError } from '../../shared/user-error.ts';
import { fileError } from '../system-error.ts';
import { refuseLiveFile } from './live-lock.ts';
import { alreadyExists, createPrivateFile, type LogTarget } from './log-writer.ts';

/** Writes a file that only its owner can read. A failure leaves no partial file and harms no existing one. */
export async function writeWholeFile(
  { path, replace }: LogTarget,
  fill: (write: (data: Uint8Array | string) => void) => Promise<void> | void,
): Promise<void> {
  const refuseExisting = async (): Promise<void> => {
    await refuseLiveFile(path);
    if (!replace && existsSync(path)) throw alreadyExists(path);
  };
  await refuseExisting();
  const partial = join(dirname(path), `.${basename(path)}.${randomBytes(4).toString('hex')}`);
  let file: number;
  try {
    file = createPrivateFile({ path: partial, replace: false });
  } catch (error) {
    throw error instanceof UserError ? new UserError(error.message.replace(partial, () => path)) : error;
  }
  try {
    try {
      await fill((data) => writeFileSync(file, data));
      fsyncSync(file);
    } finally {
      closeSync(file);
    }
    await refuseExisting();
    renameSync(partial, path);
  } catch (error) {
    rmSync(partial, { force: true });
    throw fileError(error, 'write', path);
  }
}
