import { setTimeout as pause } from 'node:timers/promises';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import { causeOf, patternsOf } from '../../shared/diagnosis/diagnoser/similar-findings.ts';
import { isError } from '../../shared/diagnosis/rule.ts';
import { counted } from '../../shared/format.ts';
import { ROW } from '../capture/row-index.ts';
import type { Recording } from '../engine/recording.ts';
import { closingWords } from './finding-lines.ts';
import { FindingNews } from './finding-news.ts';
import { type Line, print, printMessage } from './output.ts';
import { openingLines, rowLines } from './row-lines.ts';
import { noticePrinter } from './source-warnings.ts';

/** The pause between rounds of printing, as each diagnoses the whole capture. */
const PAUSE_MS = 100;
const REMINDER_MS = 5000;
/** The most connections to print for one fault, and in all per `REMINDER_MS`. More would scroll the findings away. */
const MAX_WITH_ONE_FAULT = 5;
const MAX_IN_A_BURST = 50;
const NOTABLE = ROW.event | ROW.login;

export interface LiveFormat {
  /** Every frame. Without it: connections, the verdicts of logins, and closes. */
  frames: boolean;
  json: boolean;
}

/** Prints a recording as it grows. A slow reader holds up only the printing. */
export class LivePrinter {
  private readonly recording: Recording;
  private readonly format: LiveFormat;
  private readonly printNotices: () => void;
  private readonly news: FindingNews;
  private finishing = false;
  private readonly announced = new Set<number>();
  private readonly announcedByFault = new Map<string, number>();
  /** Connections that came in too large a burst to be announced. */
  private readonly passedOver = new Set<number>();
  private burst = { start: 0, connections: 0 };
  private printedBrokers = 0;
  private nextRow = 0;
  private due = false;
  private running: Promise<void> | undefined;

  constructor(recording: Recording, format: LiveFormat) {
    this.recording = recording;
    this.format = format;
    this.news = new FindingNews({ json: format.json, reminderMs: REMINDER_MS });
    this.printNotices = noticePrinter(recording);
  }

  wake(): void {
    if (this.recording.crash) throw this.recording.crash;
    this.due = true;
    this.running ??= this.run();
  }

  async finish(): Promise<void> {
    this.finishing = true;
    this.wake();
    await this.running;
    closingWords(diagnose(this.recording.capture.diagnoser)).forEach(printMessage);
  }

  private async run(): Promise<void> {
    const { brokers } = this.recording.capture;
    while (this.due) {
      this.due = false;
      this.printNotices();
      for (const { nodeId, advertised, listen } of brokers.slice(this.printedBrokers))
        printMessage(`broker ${nodeId} (${advertised}) is served on ${listen}`);
      this.printedBrokers = brokers.length;
      await print(this.lines());
      await pause(PAUSE_MS);
    }
    this.running = undefined;
  }

  private *lines(): Generator<Line> {
    const { capture } = this.recording;
    const { frames, json } = this.format;
    const { findings } = diagnose(capture.diagnoser);
    for (const end = capture.index.rows; this.nextRow < end; this.nextRow++) {
      const row = this.nextRow;
      if (frames) yield* [...openingLines(capture, row, json), ...rowLines(capture, row, json)];
      else if (this.isNews(row)) yield* this.briefLines(row);
    }
    yield* this.news.lines(findings, this.finishing);
    // A connection without a history is never announced, so it need not be remembered.
    for (const connection of this.passedOver)
      if (!capture.diagnoser.find(connection)) this.passedOver.delete(connection);
  }

  private isNews(row: number): boolean {
    const { index } = this.recording.capture;
    return index.has(row, NOTABLE) || !this.announced.has(index.connection[row] ?? 0);
  }

  /** A connection is announced once it is known not to be a retry, as retries would scroll their finding away. */
  private *briefLines(row: number): Generator<Line> {
    const { capture } = this.recording;
    const connection = capture.index.connection[row] ?? 0;
    const notable = capture.index.has(row, NOTABLE);
    if (this.passedOver.has(connection)) return;
    if (!this.announced.has(connection)) {
      const history = capture.diagnoser.find(connection);
      if (!history || !(notable || history.served > 0)) return;
      const findings = capture.diagnoser.findingsOf(history).filter(isError);
      if (findings.length > 0 && findings.every((finding) => this.news.hasTold(causeOf(finding, history))))
        return;
      const fault = patternsOf({ history, findings });
      const alike = this.announcedByFault.get(fault) ?? 0;
      if (findings.length > 0 && alike >= MAX_WITH_ONE_FAULT) return;
      if (Date.now() - this.burst.start > REMINDER_MS) this.burst = { start: Date.now(), connections: 0 };
      if (++this.burst.connections > MAX_IN_A_BURST) {
        this.passedOver.add(connection);
        if (this.burst.connections === MAX_IN_A_BURST + 1)
          yield `Over ${counted(MAX_IN_A_BURST, 'connection')} came at once. The rest are judged, but not listed.`;
        return;
      }
      this.announcedByFault.set(fault, alike + 1);
      this.announced.add(connection);
      yield* openingLines(capture, capture.connections.get(connection)?.firstRow ?? row, false);
    }
    if (notable) yield* rowLines(capture, row, false);
  }
}
