// Opens captures in a test as the command line does.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { onTestFinished } from 'vitest';
import type { RowQuery } from '../../shared/describe/rows.ts';
import { diagnose } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import type { RowTest } from '../../shared/filter/source.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { readKeyLogs } from '../capture/key-logs.ts';
import { DEFAULT_RECORDING, LogRecorder } from '../capture/log-recorder.ts';
import { LogWriter } from '../capture/log-writer.ts';
import { openFile } from '../engine/opened-file.ts';

/** A folder that is removed when the test ends. */
export function testFolder(): string {
  const folder = mkdtempSync(join(tmpdir(), 'kaftap-test-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** The capture is closed when the test ends. */
export async function openCapture(path: string, keyLogs: string[] = []): Promise<Capture> {
  const source = await openFile(path, { changed: () => {}, keys: await readKeyLogs(keyLogs) });
  onTestFinished(() => source.close());
  await source.settled();
  return source.capture;
}

export async function recordedCapture(record: (recorder: LogRecorder) => void): Promise<Capture> {
  const path = join(testFolder(), 'test.kaftap');
  const writer = new LogWriter({ path, replace: false });
  record(new LogRecorder(writer, DEFAULT_RECORDING));
  await writer.close();
  return openCapture(path);
}

export function rowTest(capture: Capture, query: RowQuery): RowTest {
  const filter = new CaptureFilter(capture, query);
  return (row) => filter.passes(row);
}

export function findingsOf(capture: Capture): Finding[] {
  return diagnose(capture.diagnoser).findings;
}
