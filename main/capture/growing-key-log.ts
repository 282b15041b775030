import { createReadStream, statSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Notice } from '../../shared/api/status.ts';
import { KEY_WAIT_MS } from '../../shared/limits.ts';
import type { KeyLog } from '../../shared/tls/key-log.ts';
import { errorCode, fileError } from '../system-error.ts';
import { feedKeyLog } from './key-logs.ts';
import { isPipe, openPipe } from './pipe.ts';

/** A key log that its client still writes: a pipe, or a file that may not exist yet, and may be emptied or replaced. */
export class GrowingKeyLog {
  private readonly path: string;
  private readonly feed: (chunk: Uint8Array) => void;
  private readonly pipe: { stream: Readable; ended: Promise<void> } | undefined;
  private read: { inode: number; bytes: number } | undefined;
  private failure: unknown;

  constructor(path: string, keys: KeyLog) {
    this.path = path;
    this.feed = keys.add();
    if (!isPipe(path)) return;
    const stream = openPipe(path);
    const ended = feedKeyLog(stream, path, this.feed).catch((error: unknown) => {
      this.failure = error;
    });
    this.pipe = { stream, ended };
  }

  get notices(): Notice[] {
    const message = `The key log ${this.path} does not exist yet. Kaftap reads it once it does.`;
    return this.pipe || this.read ? [] : [{ code: 'no-key-log', message }];
  }

  /** Reads what is new. Call it once at a time. */
  async catchUp(mayBeMissing: boolean): Promise<void> {
    const { path } = this;
    if (this.failure) throw this.failure;
    if (this.pipe) return;
    try {
      const { ino, size } = statSync(path);
      const start = this.read?.inode === ino && this.read.bytes <= size ? this.read.bytes : 0;
      if (start < size)
        await feedKeyLog(createReadStream(path, { start, end: size - 1 }), path, this.feed, start);
      this.read = { inode: ino, bytes: size };
    } catch (error) {
      if (!mayBeMissing || errorCode(error) !== 'ENOENT') throw fileError(error, 'read', path);
    }
  }

  /** Gives a pipe a little time to end. */
  async settled(): Promise<void> {
    if (this.pipe) await Promise.race([this.pipe.ended, sleep(KEY_WAIT_MS, undefined, { ref: false })]);
  }

  close(): void {
    this.pipe?.stream.destroy();
  }
}
