import { existsSync, statSync } from 'node:fs';
import { format, parse } from 'node:path';
import type { Notice } from '../../shared/api/status.ts';
import type { Capture } from '../capture/capture.ts';
import { entryLength } from '../capture/format.ts';
import { lockLiveFile } from '../capture/live-lock.ts';
import { ROW } from '../capture/row-index.ts';
import { saveLog } from '../capture/save.ts';

/** The file header, and the `start` event as far as its time. */
const HEAD_BYTES = 64;

type Fate = 'deleted' | 'replaced' | 'moved' | 'overwritten';

const KEPT = 'Recording goes on, and the whole capture is written out again when Kaftap stops.';
const FATES: Record<Fate, string> = {
  deleted: `was deleted. ${KEPT}`,
  replaced: `was replaced by another file. ${KEPT}`,
  moved: 'was moved or renamed. Recording goes on in that file, under its new name.',
  overwritten: 'was emptied or overwritten by another program, so the capture in it is lost.',
};

/** The file of `--write` while it is recorded: locked against other Kaftaps, and watched for what others do to it. */
export class LiveFile {
  readonly path: string;
  readonly unlock: () => void;
  /** Undefined while the path leads to the capture. */
  fate: Fate | undefined;

  private readonly capture: Capture;
  private head: Buffer | undefined;

  constructor(path: string, capture: Capture) {
    this.path = path;
    this.capture = capture;
    this.unlock = lockLiveFile(capture.log.stats());
  }

  get notices(): Notice[] {
    return this.fate ? [{ code: `file-${this.fate}`, message: `${this.path} ${FATES[this.fate]}` }] : [];
  }

  /** Checks the file, which should hold at least `written` bytes. Returns whether `fate` has changed. */
  look(written: number): boolean {
    const before = this.fate;
    try {
      if (before !== 'overwritten') this.fate = this.findFate(written);
    } catch {
      // A folder that cannot be read for now says nothing about the file.
    }
    return this.fate !== before;
  }

  /** The frames that are whole in the file's first `written` bytes. */
  framesUpTo(written: number): number {
    const { index, log } = this.capture;
    for (let row = index.rows - 1; row >= 0; row--) {
      const offset = index.offset[row] ?? 0;
      if (offset >= written || index.has(row, ROW.event)) continue;
      const { block, at } = log.entryAt(offset);
      if (offset + entryLength(block, at) <= written) return index.frameId[row] ?? 0;
    }
    return 0;
  }

  /** Copies a deleted or replaced capture out of its open descriptor. It never overwrites another file. */
  async restore(): Promise<string | undefined> {
    if (this.fate !== 'deleted' && this.fate !== 'replaced') return undefined;
    const { dir, name, ext } = parse(this.path);
    const folder = existsSync(dir || '.') ? dir : '';
    let path = format({ dir: folder, name, ext });
    for (let count = 1; existsSync(path); count++)
      path = format({ dir: folder, name: `${name}-recovered${count > 1 ? `-${count}` : ''}`, ext });
    await saveLog(this.capture, { path, replace: false });
    return path;
  }

  private findFate(written: number): Fate | undefined {
    const own = this.capture.log.stats();
    if (own.size < written) return 'overwritten';
    if (written >= HEAD_BYTES) {
      const head = Buffer.alloc(HEAD_BYTES);
      this.capture.log.copyInto(head, 0);
      this.head ??= head;
      if (!head.equals(this.head)) return 'overwritten';
    }
    const named = statSync(this.path, { bigint: true, throwIfNoEntry: false });
    if (named?.ino === own.ino && named.dev === own.dev) return undefined;
    if (own.nlink > 0) return 'moved';
    return named ? 'replaced' : 'deleted';
  }
}
