// Data goes to standard output, and all else to standard error.
import { styleText } from 'node:util';
import { printable } from '../../shared/format.ts';
import { errorCode, errorReason } from '../system-error.ts';
import { EXIT } from './exit.ts';

const CHUNK_LENGTH = 64 * 1024;
const MAX_MESSAGE_LENGTH = 2000;

export type Style = Parameters<typeof styleText>[0];

const coloured = process.stdout.isTTY && !process.env.NO_COLOR && process.stdout.hasColors();

export function styled(style: Style, text: string): string {
  return coloured ? styleText(style, text) : text;
}

export function tell(message: string): void {
  process.stderr.write(`${printable(message, MAX_MESSAGE_LENGTH)}\n`);
}

export function complain(message: string): void {
  tell(`kaftap: ${message}`);
}

/** After a failed write it never resolves: `exitOnClosedPipe` ends the process. */
function write(text: string): Promise<void> {
  return new Promise((resolve) => process.stdout.write(text, (error) => error || resolve()));
}

/** Prints lines in large writes, and no faster than they are read. */
export async function print(lines: Iterable<string>): Promise<void> {
  let chunk = '';
  for (const line of lines) {
    chunk += `${line}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    await write(chunk);
    chunk = '';
  }
  if (chunk !== '') await write(chunk);
}

let beforeExit = async (): Promise<void> => {};

/** For a command that has something to flush when its reader goes away. */
export function whenPipeCloses(finish: () => Promise<void>): void {
  beforeExit = finish;
}

/** A reader such as `head` may stop listening, which is no failure. */
export function exitOnClosedPipe(): void {
  process.stderr.on('error', () => {});
  process.stdout.on('error', (error) => {
    if (errorCode(error) !== 'EPIPE') {
      complain(`Cannot write the output: ${errorReason(error)}`);
      process.exitCode = EXIT.badInput;
    }
    void beforeExit().finally(() => process.exit());
  });
}
