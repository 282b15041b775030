import { execFileSync } from 'node:child_process';
import { createWriteStream, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { rowJson } from '../capture/rows.ts';
import { findingsOf, openCapture, testFolder } from '../testing/captures.ts';
import { leakedSecrets } from '../testing/leaks.ts';
import { pcapOf, segmentsOf } from '../testing/packets.ts';
import { loadRecording } from '../testing/recordings.ts';
import { PipedPackets } from './piped-packets.ts';

const login = loadRecording('kafkajs-plain-ok');
const pcap = pcapOf(segmentsOf(login));
const rowsOf = (capture) => Array.from({ length: capture.index.rows }, (_, row) => rowJson(capture, row));
const PATIENCE = { timeout: 30_000 };

function newPipe() {
  const folder = testFolder();
  const [path, kept] = [join(folder, 'pipe'), join(folder, 'kept.kaftap')];
  execFileSync('mkfifo', [path]);
  const options = { changed() {}, keyLogs: [], interrupted: new Promise(() => {}) };
  const opened = PipedPackets.open(path, { ...options, write: { path: kept, replace: false } });
  onTestFinished(() => opened.then((source) => source.close()).catch(() => {}));
  return { folder, kept, opened, writer: createWriteStream(path) };
}

describe.runIf(process.platform !== 'win32')('a named pipe', () => {
  test.each([
    ['a pcap', pcap],
    ['a gzipped pcap', gzipSync(pcap)],
    ['a cut pcap', pcap.subarray(0, -7)],
    ['a cut gzipped pcap', gzipSync(pcap).subarray(0, -30)],
  ])('that holds %s gives what the file gives, and keeps it masked', async (_name, bytes) => {
    const { folder, kept, opened, writer } = newPipe();
    writer.end(bytes);
    const source = await opened;
    await vi.waitUntil(() => !source.status().recording, PATIENCE);
    writeFileSync(join(folder, 'file'), bytes);
    const file = await openCapture(join(folder, 'file'));
    for (const capture of [source.capture, await openCapture(kept)])
      expect([rowsOf(capture), capture.notices]).toEqual([rowsOf(file), file.notices]);
    expect(leakedSecrets(readFileSync(kept), login.secrets)).toEqual([]);
  });

  test.each([
    ['', 'Nothing came from'],
    ['tcpdump: listening on any\r\n', 'is not a pcap'],
  ])('that holds %j is refused, and leaves no file', async (text, message) => {
    const { kept, opened, writer } = newPipe();
    writer.end(text);
    await expect(opened).rejects.toThrow(message);
    expect(existsSync(kept)).toBe(false);
  });

  test('that turns live and then breaks off inside a packet is truncated', { timeout: 60_000 }, async () => {
    const { opened, writer } = newPipe();
    writer.write(pcap.subarray(0, -7));
    const source = await opened;
    await vi.waitUntil(() => source.live, PATIENCE);
    writer.end();
    await vi.waitUntil(() => !source.status().recording, PATIENCE);
    expect(source.capture.notices).toMatchObject([{ code: 'truncated' }]);
  });

  test('that falls silent after a request shows that it has no answer', { timeout: 60_000 }, async () => {
    const { kept, opened, writer } = newPipe();
    const segments = segmentsOf({ steps: login.steps.slice(0, 1) });
    // The broker's late ACK uses up most of the wait.
    writer.write(pcapOf([...segments, { ...segments.at(-1), ms: 9900 }]));
    const source = await opened;
    await vi.waitUntil(() => findingsOf(source.capture).length > 0, PATIENCE);
    await source.stop();
    writer.destroy();
    for (const capture of [source.capture, await openCapture(kept)])
      expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(['no-response']);
  });
});
