// Data goes to standard output, and all else to standard error.
import { styleText } from 'node:util';
import { printable } from '../../shared/format.ts';
import { errorCode, errorReason } from '../system-error.ts';
import { EXIT } from './exit.ts';

const CHUNK_LENGTH = 64 * 1024;
const MAX_MESSAGE_LENGTH = 2000;
/** How long a command that has been told to stop waits for a reader that takes nothing. */
const PATIENCE_SECONDS = 3;

export type Style = Parameters<typeof styleText>[0];

let coloured = false;

/** Names the stream that styled text is meant for. */
export function colourFor(stream: NodeJS.WriteStream): void {
  coloured = stream.isTTY && !process.env.NO_COLOR && stream.hasColors();
}

colourFor(process.stdout);

export function styled(style: Style, text: string): string {
  return coloured ? styleText(style, text, { validateStream: false }) : text;
}

export function printMessage(message: string): void {
  process.stderr.write(`${printable(message, MAX_MESSAGE_LENGTH)}\n`);
}

export function complain(message: string): void {
  printMessage(`kaftap: ${message}`);
}

/** Set for a command that relays traffic, which must outlive its output. */
let serving = false;
let abandoned = false;
/** Ends each write that waits for the reader. */
const waiting = new Set<() => void>();
let idleSeconds = 0;

function abandonOutput(message: string): void {
  if (!abandoned) printMessage(`warning: ${message}`);
  abandoned = true;
  for (const release of waiting) release();
}

/** After a failed write, `exitOnClosedPipe` either ends the process or lets this return. */
async function write(text: string): Promise<void> {
  // In pieces, so that a slow reader of one long line is not taken for a stuck one.
  for (let at = 0; at < text.length && !abandoned; ) {
    const splitsCharacter = (text.codePointAt(at + CHUNK_LENGTH - 1) ?? 0) > 0xffff;
    const piece = text.slice(at, at + CHUNK_LENGTH + (splitsCharacter ? 1 : 0));
    at += piece.length;
    await new Promise<void>((resolve) => {
      const release = (): void => {
        waiting.delete(release);
        idleSeconds = 0;
        resolve();
      };
      waiting.add(release);
      process.stdout.write(piece, (error) => error || release());
    });
  }
}

/** A line of output, whole or as pieces that are made while it is printed. */
export type Line = string | Generator<string>;

function* piecesOf(lines: Iterable<Line>): Generator<string> {
  for (const line of lines) {
    if (typeof line !== 'string') yield* line;
    yield typeof line === 'string' ? `${line}\n` : '\n';
  }
}

/** Prints lines in large writes, and no faster than they are read. */
export async function print(lines: Iterable<Line>): Promise<void> {
  if (abandoned) return;
  let chunk = '';
  for (const piece of piecesOf(lines)) {
    chunk += piece;
    if (chunk.length < CHUNK_LENGTH) continue;
    await write(chunk);
    if (abandoned) return;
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
    // A closed terminal is treated like a closed pipe.
    const closed = errorCode(error) === 'EPIPE' || process.stdout.isTTY;
    const failure = `Cannot write the output: ${errorReason(error)}`;
    if (!closed) process.exitCode = EXIT.badInput;
    if (serving) {
      const cause = closed ? 'The output was closed' : failure;
      abandonOutput(`${cause}. Nothing more is printed, but Kaftap relays and records until it is stopped.`);
      return;
    }
    if (!closed) complain(failure);
    void beforeExit().finally(() => process.exit());
  });
}

/** Node writes to a terminal synchronously, so Ctrl+S would freeze this thread. It has no public switch. */
function unblock(stream: NodeJS.WriteStream): void {
  const handle = stream.isTTY && '_handle' in stream ? stream._handle : undefined;
  if (typeof handle !== 'object' || !handle || !('setBlocking' in handle)) return;
  if (typeof handle.setBlocking === 'function') handle.setBlocking(false);
}

/** Runs a command that carries traffic. It goes on if its output fails, and can end while output is unread. */
export async function serveDespiteOutput(serve: () => Promise<void>): Promise<void> {
  serving = true;
  unblock(process.stdout);
  unblock(process.stderr);
  try {
    await serve();
  } finally {
    // Unread output would keep the process alive.
    setTimeout(() => process.exit(), abandoned ? 1000 : PATIENCE_SECONDS * 1000).unref();
  }
}

/** From now on, `print` gives up on a reader that takes nothing. A slow one still gets everything. */
export function limitWaitForReader(): void {
  setInterval(() => {
    if (waiting.size > 0 && ++idleSeconds > PATIENCE_SECONDS)
      abandonOutput('The output is not being read, so the rest of it is left out.');
  }, 1000).unref();
}
