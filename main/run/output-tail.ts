import type { Readable } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';

const MAX_LENGTH = 100_000;
const MAX_LINE_LENGTH = 20_000;

/** The end of a program's output, in memory only. It grows by whole lines, as half a secret cannot be masked. */
export class OutputTail {
  cut = false;
  private kept = '';

  get text(): string {
    return stripVTControlCharacters(this.kept).replace(/\r\n?/g, '\n');
  }

  follow(stream: Readable, changed: () => void): void {
    let unfinished = '';
    stream.setEncoding('utf8').on('data', (text: string) => {
      // A last \r may be half of a line break.
      const end = Math.max(text.lastIndexOf('\n'), text.slice(0, -1).lastIndexOf('\r')) + 1;
      if (end > 0) {
        this.add(unfinished + text.slice(0, end));
        unfinished = '';
        changed();
      }
      unfinished += text.slice(end);
      if (unfinished.length > MAX_LINE_LENGTH)
        unfinished = `${unfinished.slice(0, unfinished.lastIndexOf(' ', MAX_LINE_LENGTH - 3) + 1)}… `;
    });
    stream.on('close', () => {
      if (unfinished) this.add(`${unfinished}\n`);
      changed();
    });
  }

  private add(lines: string): void {
    this.kept += lines;
    if (this.kept.length <= MAX_LENGTH) return;
    const tail = this.kept.slice(-MAX_LENGTH);
    this.kept = tail.slice(tail.search(/[\r\n]/) + 1);
    this.cut = true;
  }
}
