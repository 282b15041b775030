// Tells other Kaftaps on this machine that a capture is being recorded. The lock is a local socket named after
// the file's identity, so it follows a rename, needs no room on the disk, and ends with its process.
import { type BigIntStats, rmSync } from 'node:fs';
import { stat } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { UserError } from '../../shared/user-error.ts';

/** On other systems the socket is a file. It outlasts a killed process, but then accepts no connection. */
const NAMESPACES: Partial<Record<NodeJS.Platform, string>> = { linux: '\0', win32: '\\\\.\\pipe\\' };
const NAMESPACE = NAMESPACES[process.platform];

function socketPath({ dev, ino }: BigIntStats): string {
  const name = `kaftap-${dev.toString(36)}-${ino.toString(36)}`;
  return NAMESPACE ? NAMESPACE + name : join(tmpdir(), name);
}

/** Returns the function that releases the lock. Where no socket can be made, recording goes on without one. */
export function lockLiveFile(file: BigIntStats): () => void {
  const path = socketPath(file);
  if (!NAMESPACE) rmSync(path, { force: true });
  const server = createServer((socket) => socket.destroy())
    .on('error', () => {})
    .listen(path)
    .unref();
  return () => void server.close();
}

export async function refuseLiveFile(path: string): Promise<void> {
  const file = await stat(path, { bigint: true }).catch(() => undefined);
  if (!file) return;
  const live = await new Promise<boolean>((resolve) => {
    const socket = connect(socketPath(file), () => {
      socket.destroy();
      resolve(true);
    }).on('error', () => resolve(false));
  });
  if (live)
    throw new UserError(`A running Kaftap is recording to ${path}: stop that one, or choose another name`);
}
