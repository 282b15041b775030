import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import type { Recording } from '../engine/recording.ts';
import { closingWords, findingLines } from './finding-lines.ts';
import { noticePrinter, printDropped } from './load.ts';
import { colourFor, printMessage } from './output.ts';
import { Resolutions } from './resolutions.ts';
import { finishFile } from './written-file.ts';

/** Each round diagnoses the whole capture. */
const PAUSE_MS = 200;

/** Prints each finding once, on standard error, as standard output belongs to the program that is watched. */
export class FindingsOnStderr {
  private readonly recording: Recording;
  private readonly printNotices: () => void;
  private readonly printed = new Set<string>();
  private readonly resolutions = new Resolutions();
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
  async finish(): Promise<void> {
    const { recording } = this;
    await recording.stop();
    this.printNew(true);
    const [verdict, ...rest] = closingWords(diagnose(recording.capture.diagnoser));
    [`kaftap: ${verdict}`, ...rest].forEach(printMessage);
    printDropped(recording);
    await finishFile(recording);
  }

  private printNew(last = false): void {
    clearTimeout(this.timer);
    this.timer = undefined;
    this.printNotices();
    for (const finding of diagnose(this.recording.capture.diagnoser).findings) {
      if (!this.printed.has(finding.key))
        process.stderr.write(`${findingLines(finding, false).join('\n')}\n`);
      this.printed.add(finding.key);
      for (const line of this.resolutions.lines(finding, false, last)) process.stderr.write(`${line}\n`);
    }
  }
}
