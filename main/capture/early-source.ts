import { CaptureSource, mayBeTopicId } from './filter-source.ts';

/** Answers a filter about the row that was just indexed, and notes each question whose answer may still change. */
export class EarlySource extends CaptureSource {
  /** Set by such a question, for the caller to clear. */
  unsure = false;

  override user(): undefined {
    this.unsure = true;
  }

  /** A summary names topics, of which only an id may be known so far. */
  override summary(): string {
    this.unsure = true;
    return '';
  }

  override failed(row: number): boolean {
    const failed = super.failed(row);
    // Success may follow, and make the error routine.
    this.unsure ||= failed;
    return failed;
  }

  override topics(row: number): readonly string[] {
    const topics = this.topicsOf(row);
    this.unsure ||= topics.some(mayBeTopicId);
    return topics;
  }
}
