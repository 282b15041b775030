import assert from 'node:assert/strict';
import { expect, it } from 'vitest';
import { fuzz } from '../../main/testing/fuzz.ts';
import { keptText, piecesOf } from '../../main/testing/leaks.ts';
import { loadRecordings, MemoryRecorder, REPLAY_START, replay } from '../../main/testing/recordings.ts';
import { movesOf } from '../../main/testing/run-relay.ts';
import { captureEvent } from '../capture/events.ts';
import { PcapngExporter } from './exporter.ts';
import { PcapImporter } from './importer.ts';
import { pcapngHeader, tcpPacket } from './pcapng-writer.ts';
import { TCP } from './segment.ts';

/** A recording as it would be sniffed, secrets and all: a file header, then a block for each packet. */
function sniffed(recording, ipBytes) {
  const end = (last, port) => ({ ip: new Uint8Array(ipBytes).fill(last), port, sequence: 2 ** 32 - 50 });
  const ends = { client: end(1, 40000), broker: end(2, 9092) };
  const packet = (from, flags, payload = Buffer.alloc(0)) =>
    tcpPacket(REPLAY_START, ends[from], ends[from === 'client' ? 'broker' : 'client'], flags, payload, []);
  const opening = [pcapngHeader(), packet('client', TCP.syn), packet('broker', TCP.syn | TCP.ack)];
  const flags = { fin: TCP.fin | TCP.ack, reset: TCP.reset };
  return [
    ...opening,
    ...movesOf(recording).map(([from, what]) =>
      typeof what === 'string' ? packet(from, flags[what]) : packet(from, TCP.ack, what),
    ),
  ];
}

function asClassicPcap([, ...blocks]) {
  const header = Buffer.from('d4c3b2a10200040000000000000000000000040001000000', 'hex');
  const records = blocks
    .map((block) => Buffer.from(block))
    .map((block) => Buffer.concat([Buffer.alloc(8), block.subarray(20, 28 + block.readUInt32LE(20))]));
  return [header, ...records];
}

function exported(recording) {
  const blocks = [];
  replay(recording, new PcapngExporter((block) => blocks.push(block)));
  return blocks;
}

const files = loadRecordings().flatMap((recording) =>
  [sniffed(recording, 16), asClassicPcap(sniffed(recording, 4)), exported(recording)].map((parts) => ({
    recording,
    parts,
    secret: piecesOf(recording.secrets),
  })),
);

function read(chunks) {
  const recorder = new MemoryRecorder();
  const importer = new PcapImporter(recorder, () => 1);
  for (const chunk of chunks) if (!importer.stopped) importer.feed(chunk);
  importer.finish(false);
  return recorder;
}

it('starts its fuzzing from files whose logins can be read', () => {
  const tokens = ({ frames }) => frames.filter(({ notes }) => notes?.sasl).length;
  for (const { recording, parts } of files)
    expect(tokens(read(parts)), recording.name).toBe(tokens(replay(recording, new MemoryRecorder())));
});

fuzz('reads a damaged packet capture, and keeps none of its secrets', (random) => {
  const file = random.pick(files);
  const parts = [...file.parts];
  const damaged = random.below(parts.length);
  parts[damaged] = random.mutate(parts[damaged], 1);
  const aligned = parts[damaged].length === file.parts[damaged].length;
  const at = 1 + random.below(parts.length - 1);
  const disorder = random.below(6);
  if (disorder === 0) parts.splice(at, 1);
  if (disorder === 1) parts.splice(at, 0, parts[at]);
  if (disorder === 2) parts.splice(1 + random.below(at), 0, ...parts.splice(at, 1));
  const { frames, events } = read(random.split(Buffer.concat(parts)));
  for (const event of events) captureEvent.parse(event);
  // With bytes cut from a file, a later packet can become the well-formed content of an earlier one.
  if (aligned) assert.doesNotMatch(keptText(frames) + JSON.stringify(events), file.secret);
});
