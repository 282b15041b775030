import { setTimeout as pause } from 'node:timers/promises';
import { diagnose } from '../../shared/diagnosis/diagnose.ts';
import { ROW } from '../capture/row-index.ts';
import type { Recording } from '../engine/recording.ts';
import { closingWords, findingLines } from './finding-lines.ts';
import { noticePrinter } from './load.ts';
import { print, tell } from './output.ts';
import { openingLines, rowLines } from './row-lines.ts';

/** The pause between rounds of printing, as each diagnoses the whole capture. */
const PAUSE_MS = 100;

export interface LiveFormat {
  /** Every frame. Without it: connections, the verdicts of logins, and closes. */
  frames: boolean;
  json: boolean;
}

/** Prints a recording as it grows. A slow reader holds up only the printing. */
export class LivePrinter {
  private readonly recording: Recording;
  private readonly format: LiveFormat;
  private readonly tellNotices: () => void;
  private readonly toldFindings = new Set<string>();
  private toldBrokers = 0;
  private nextRow = 0;
  private due = false;
  private running: Promise<void> | undefined;

  constructor(recording: Recording, format: LiveFormat) {
    this.recording = recording;
    this.format = format;
    this.tellNotices = noticePrinter(recording);
  }

  wake(): void {
    if (this.recording.crash) throw this.recording.crash;
    this.due = true;
    this.running ??= this.run();
  }

  async finish(): Promise<void> {
    this.wake();
    await this.running;
    closingWords(diagnose(this.recording.capture.casebook)).forEach(tell);
  }

  private async run(): Promise<void> {
    const { brokers } = this.recording.capture;
    while (this.due) {
      this.due = false;
      this.tellNotices();
      for (const { nodeId, advertised, listen } of brokers.slice(this.toldBrokers))
        tell(`broker ${nodeId} (${advertised}) is served on ${listen}`);
      this.toldBrokers = brokers.length;
      await print(this.lines());
      await pause(PAUSE_MS);
    }
    this.running = undefined;
  }

  private *lines(): Generator<string> {
    const { capture } = this.recording;
    const { frames, json } = this.format;
    const { findings } = diagnose(capture.casebook);
    for (const end = capture.index.rows; this.nextRow < end; this.nextRow++) {
      const row = this.nextRow;
      yield* openingLines(capture, row, json);
      if (frames || capture.index.has(row, ROW.event | ROW.login)) yield* rowLines(capture, row, json);
    }
    for (const finding of findings) {
      if (!this.toldFindings.has(finding.key)) yield* findingLines(finding, json);
      this.toldFindings.add(finding.key);
    }
  }
}
