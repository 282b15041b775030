import type { Finding } from '../../shared/diagnosis/findings.ts';
import { findingLines } from './finding-lines.ts';
import { FindingNews } from './finding-news.ts';

const REMINDER_MS = 5000;

/** The findings of `diagnose`: each as it arises in a live pipe, and at the end whatever makes those the verdict. */
export class LiveFindings {
  private readonly json: boolean;
  private readonly news: FindingNews;
  /** Each as it was last printed. */
  private readonly printed = new Map<string, Finding>();

  constructor(json: boolean) {
    this.json = json;
    this.news = new FindingNews({ json, reminderMs: REMINDER_MS });
  }

  *lines(findings: Finding[]): Generator<string> {
    for (const finding of findings) {
      const lines = [...this.news.lines([finding], false)];
      if (!this.printed.has(finding.key) || (this.json && lines.length > 0))
        this.printed.set(finding.key, finding);
      yield* lines;
    }
  }

  *lastLines(findings: Finding[]): Generator<string> {
    const { json, printed } = this;
    yield* this.news.withdrawnLines(findings);
    for (const finding of findings) {
      const before = printed.get(finding.key);
      const lines = findingLines(finding, json);
      if (!before || findingLines(before, json).join() !== lines.join()) yield* lines;
    }
  }
}
