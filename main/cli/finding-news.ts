import type { Finding } from '../../shared/diagnosis/findings.ts';
import { findingLines, repeatLine } from './finding-lines.ts';
import { Resolutions } from './resolutions.ts';

interface NewsFormat {
  json: boolean;
  /** A finding that gains connections is mentioned again, this often at most. */
  reminderMs: number;
}

/** What a live reader has not yet been told about the findings: each once, then its repeats and its resolution. */
export class FindingNews {
  private readonly format: NewsFormat;
  /** When each finding was last mentioned, and how many connections it had then. */
  private readonly told = new Map<string, { time: number; count: number }>();
  private readonly resolutions = new Resolutions();

  constructor(format: NewsFormat) {
    this.format = format;
  }

  hasTold(key: string): boolean {
    return this.told.has(key);
  }

  /** `last` says that no round follows. */
  *lines(findings: Finding[], last: boolean): Generator<string> {
    const { json, reminderMs } = this.format;
    for (const finding of findings) {
      yield* this.resolutions.lines(finding, json, last);
      const told = this.told.get(finding.key);
      if (told === undefined) yield* findingLines(finding, json);
      else if (finding.connectionCount === told.count || Date.now() - told.time < reminderMs) continue;
      else if (!json) yield repeatLine(finding);
      this.told.set(finding.key, { time: Date.now(), count: finding.connectionCount });
    }
  }
}
