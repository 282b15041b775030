import { jsonLine } from '../../shared/describe/json.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import { findingLines, repeatLine } from './finding-lines.ts';
import { styled } from './output.ts';
import { Resolutions } from './resolutions.ts';

interface NewsFormat {
  json: boolean;
  /** A finding that gains connections is mentioned again, this often at most. */
  reminderMs: number;
}

/** What a live reader has not yet been told about the findings: each once, then its repeats and its resolution. */
export class FindingNews {
  private readonly format: NewsFormat;
  /** When each finding was last mentioned, and how it stood then. */
  private readonly told = new Map<string, { time: number; finding: Finding }>();
  private readonly resolutions = new Resolutions();

  constructor(format: NewsFormat) {
    this.format = format;
  }

  hasTold(key: string): boolean {
    return this.told.has(key);
  }

  /** For those that were told, and are not among the final `findings`. */
  *withdrawnLines(findings: Finding[]): Generator<string> {
    const standing = new Set(findings.map(({ key }) => key));
    for (const { finding } of this.told.values()) {
      const { key, rule, title, summary } = finding;
      if (standing.has(key)) continue;
      yield this.format.json
        ? jsonLine({ type: 'withdrawn', rule, summary })
        : `${styled('green', 'WITHDRAWN')} ${styled('bold', title)}, in the light of later traffic: ${summary}`;
    }
  }

  /** `last` says that no round follows. */
  *lines(findings: Finding[], last: boolean): Generator<string> {
    const { json, reminderMs } = this.format;
    for (const finding of findings) {
      yield* this.resolutions.lines(finding, json, last);
      const told = this.told.get(finding.key);
      if (told === undefined) yield* findingLines(finding, json);
      else if (
        finding.connectionCount === told.finding.connectionCount ||
        Date.now() - told.time < reminderMs
      )
        continue;
      else if (!json) yield repeatLine(finding);
      this.told.set(finding.key, { time: Date.now(), finding });
    }
  }
}
