import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import type { Diagnosis } from '../../shared/diagnosis/findings.ts';
import type { Recording } from '../engine/recording.ts';
import { closingWords } from './finding-lines.ts';
import { FindingNews } from './finding-news.ts';
import { colourFor, printMessage } from './output.ts';
import { noticePrinter, printDropped } from './source-warnings.ts';
import { finishFile } from './written-file.ts';

/** Each round diagnoses the whole capture. */
const PAUSE_MS = 200;

/** Prints each finding once, on standard error, as standard output belongs to the program that is watched. */
export class FindingsOnStderr {
  private readonly recording: Recording;
  private readonly printNotices: () => void;
  private readonly news = new FindingNews({ json: false, reminderMs: Infinity });
  private timer: NodeJS.Timeout | undefined;

  constructor(recording: Recording) {
    this.recording = recording;
    this.printNotices = noticePrinter(recording);
    colourFor(process.stderr);
    this.printNotices();
  }

  wake(): void {
    this.timer ??= setTimeout(() => this.printNew(), PAUSE_MS).unref();
  }

  /** Stops the recording, and prints the rest with the verdict. */
  async finish(): Promise<Diagnosis> {
    const { recording } = this;
    await recording.stop();
    const diagnosis = this.printNew(true);
    const [verdict, ...rest] = closingWords(diagnosis);
    [`kaftap: ${verdict}`, ...rest].forEach(printMessage);
    printDropped(recording);
    await finishFile(recording);
    return diagnosis;
  }

  private printNew(last = false): Diagnosis {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.printNotices();
    const diagnosis = diagnose(this.recording.capture.diagnoser);
    const { findings } = diagnosis;
    const lines = [...(last ? this.news.withdrawnLines(findings) : []), ...this.news.lines(findings, last)];
    // One write, so that the program's own output cannot land inside a finding.
    if (lines.length > 0) process.stderr.write(`${lines.join('\n')}\n`);
    return diagnosis;
  }
}
