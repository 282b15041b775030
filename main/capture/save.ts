import { setImmediate as nextTurn } from 'node:timers/promises';
import type { CaptureEvent } from '../../shared/capture/events.ts';
import type { Capture } from './capture.ts';
import { ENTRY_HEADER_BYTES, jsonBytes, writeEventEntry } from './format.ts';
import type { LogTarget } from './log-writer.ts';
import { writeWholeFile } from './whole-file.ts';

const CHUNK_BYTES = 4 * 1024 * 1024;

function eventEntry(event: CaptureEvent): Buffer {
  const json = jsonBytes(event);
  const bytes = Buffer.alloc(ENTRY_HEADER_BYTES + json.length);
  writeEventEntry({ bytes, view: new DataView(bytes.buffer) }, 0, json);
  return bytes;
}

/** Copies the whole entries that have been read so far, and what the log lacks. The log may go on growing meanwhile. */
export function saveLog(capture: Capture, target: LogTarget, signal?: AbortSignal): Promise<void> {
  const { log } = capture;
  const end = log.scanned;
  const { now } = capture.diagnoser.captureFacts;
  const last: CaptureEvent[] = [...capture.unlogged, ...capture.schemas.unlogged(now)];
  // Without it, the copy of a live capture would look cut short.
  if (capture.setup && !capture.stopped) last.push({ type: 'stop', time: now });
  return writeWholeFile(target, async (write) => {
    const chunk = Buffer.allocUnsafeSlow(CHUNK_BYTES);
    for (let offset = 0; offset < end; offset += CHUNK_BYTES) {
      write(chunk.subarray(0, log.copyInto(chunk.subarray(0, end - offset), offset)));
      await nextTurn();
      signal?.throwIfAborted();
    }
    for (const event of last) write(eventEntry(event));
  });
}
