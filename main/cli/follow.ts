// What `diagnose`, `show` and `web` do alike with a pipe.
import { setTimeout as pause } from 'node:timers/promises';
import type { Capture, CaptureNeeds } from '../capture/capture.ts';
import { pipeName } from '../capture/pipe.ts';
import { PipedPackets, type PipeOptions } from '../engine/piped-packets.ts';
import { interruption } from './exit.ts';
import type { PipeFlags } from './flags.ts';
import { printMessage, whenPipeCloses } from './output.ts';
import { noticePrinter, printDropped } from './source-warnings.ts';
import { finishFile } from './written-file.ts';

/** The pause between rounds of printing, as each may diagnose the whole capture. */
const PAUSE_MS = 200;

export interface Following extends CaptureNeeds {
  /** Called again and again while a pipe is live. It is never called for one that only holds a file. */
  whileLive?(capture: Capture): Promise<void>;
}

export function openPackets(
  path: string,
  { keylog = [], write, force = false }: PipeFlags,
  options: Omit<PipeOptions, 'keyLogs' | 'write'>,
): Promise<PipedPackets> {
  const target = write === undefined ? undefined : { path: write, replace: force };
  return PipedPackets.open(path, { ...options, keyLogs: keylog, write: target });
}

/** Reads a pipe until it ends, or until Ctrl+C. */
export async function followPipe(
  path: string,
  flags: PipeFlags,
  { analysers, findingsOnly, whileLive }: Following,
): Promise<Capture> {
  const source = await openPackets(path, flags, {
    changed: () => {},
    analysers,
    findingsOnly,
    interrupted: interruption(),
  });
  whenPipeCloses(() => source.stop());
  const printNotices = noticePrinter(source);
  let announced = false;
  while (source.status().recording) {
    if (source.live) {
      if (!announced) printMessage(`Following the packets from ${pipeName(path)}. Ctrl+C ends it.`);
      announced = true;
      printNotices();
      await whileLive?.(source.capture);
    }
    await pause(source.live ? PAUSE_MS : PAUSE_MS / 10);
  }
  await finishFile(source);
  if (source.failure) throw source.failure;
  printNotices();
  printDropped(source);
  return source.capture;
}
