// A browser fetches a small download before it asks the user where to put it, and never reports whether they
// cancelled. So the file of a saved recording stays on the server until the command ends.
import { basename } from 'node:path';
import type { KeptCapture } from '../../shared/api/host.ts';
import type { CaptureStatus } from '../../shared/api/status.ts';
import { counted } from '../../shared/format.ts';
import { removeTransfer } from './transfers.ts';

interface Copy {
  path: string;
  target: string;
  /** Settles once the download no longer needs the file. */
  sent: Promise<unknown>;
}

export class KeptCaptures {
  /** By capture id. A later save holds all that an earlier one did, and takes its place. */
  private readonly copies = new Map<number, Copy>();

  /** An opened file has its original, and the demo can be played again. */
  needsCopy({ id, name, setup }: CaptureStatus): boolean {
    return this.copies.has(id) || (name === null && !setup?.options.replay);
  }

  add({ id, setup }: CaptureStatus, path: string, sent: Promise<unknown>): void {
    const earlier = this.copies.get(id);
    this.copies.set(id, { path, target: setup?.targets.join(', ') ?? '', sent: sent.catch(() => {}) });
    void earlier?.sent.then(() => removeTransfer(earlier.path));
  }

  pathOf(id: number): string | undefined {
    return this.copies.get(id)?.path;
  }

  /** Newest first. */
  list(): KeptCapture[] {
    return [...this.copies].reverse().map(([id, { path, target }]) => ({ id, name: basename(path), target }));
  }

  /** What would be lost by ending the command, as sentences for a warning. */
  losses(): string[] {
    const names = this.list().map(({ name }) => name);
    if (names.length === 0) return [];
    return [
      `Kaftap will delete its copy of ${counted(names.length, 'capture')} that it sent to the browser.`,
      `Check that your downloads hold ${names.join(', ')}.`,
    ];
  }
}
