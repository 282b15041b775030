import type { Finding } from '../../shared/diagnosis/findings.ts';
import { findingLines } from './finding-lines.ts';
import { styled } from './output.ts';

/** A fault that comes and goes is mentioned this often at most. */
const PAUSE_MS = 5000;

/** Tells a live reader when a finding that was already printed is resolved, or comes back. */
export class Resolutions {
  private readonly told = new Map<string, { resolved: boolean; time: number }>();

  /** Call it for every finding in every round. `last` says that no round follows. */
  lines(finding: Finding, json: boolean, last: boolean): string[] {
    const { key, resolved, title, summary } = finding;
    const told = this.told.get(key) ?? { resolved, time: 0 };
    this.told.set(key, told);
    if (told.resolved === resolved || (!last && Date.now() - told.time < PAUSE_MS)) return [];
    this.told.set(key, { resolved, time: Date.now() });
    if (json) return findingLines(finding, true);
    const word = resolved ? styled('green', 'RESOLVED') : styled('red', 'AGAIN');
    return [`${word} ${styled('bold', title)}: ${summary}`];
  }
}
