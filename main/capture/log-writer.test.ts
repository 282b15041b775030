import { execFileSync } from 'node:child_process';
import { readFileSync, statSync, symlinkSync, write, writeFileSync } from 'node:fs';
import { dirname } from 'node:path';
import { expect, it } from 'vitest';
import { temporaryPath } from '../testing/proxy-rig.ts';
import { FILE_HEADER_BYTES } from './format.ts';
import { LogReader } from './log-reader.ts';
import { LogWriter } from './log-writer.ts';

function append(writer, text) {
  const at = writer.reserve(text.length);
  writer.block.bytes.write(text, at);
}

const content = (path) => readFileSync(path).subarray(FILE_HEADER_BYTES).toString();

it('never overwrites a file unless told to, and makes one that only its owner can read', async () => {
  const path = temporaryPath();
  writeFileSync(path, 'precious', { mode: 0o644 });
  expect(() => new LogWriter({ path, replace: false })).toThrow(`${path} already exists`);
  expect(readFileSync(path, 'utf8')).toBe('precious');
  await new LogWriter({ path, replace: true }).close();
  expect(statSync(path)).toMatchObject({ size: FILE_HEADER_BYTES, mode: 0o100600 });
});

it('does not write through a link', async () => {
  const [path, other] = [temporaryPath(), temporaryPath()];
  writeFileSync(other, 'precious');
  symlinkSync(other, path);
  await new LogWriter({ path, replace: true }).close();
  expect(readFileSync(other, 'utf8')).toBe('precious');
});

it.runIf(process.platform !== 'win32')('names what is wrong with a place that cannot hold a file', () => {
  const pipe = temporaryPath();
  execFileSync('mkfifo', [pipe]);
  const open = (path) => () => new LogWriter({ path, replace: true });
  expect(open(pipe)).toThrow(`Cannot write ${pipe}: it is not a regular file`);
  expect(open(dirname(pipe))).toThrow('it is a folder');
  expect(open(`${pipe}-missing/file`)).toThrow('no such file or directory');
  expect(statSync(pipe).isFIFO()).toBe(true);
});

it('loses nothing to short writes, or to a disk that is full for a while', async () => {
  const path = temporaryPath();
  let full = true;
  const writer = new LogWriter({ path, replace: false }, (file) => ([bytes], position, done) => {
    if (full) setImmediate(done, Object.assign(new Error(), { code: 'ENOSPC' }), 0);
    else write(file, bytes, 0, Math.min(3, bytes.length), position, done);
  });
  append(writer, 'first entry, ');
  await writer.flush();
  expect(writer.failure).toBe('no space left on device');
  full = false;
  append(writer, 'second entry');
  await writer.close();
  expect([content(path), writer.failure]).toEqual(['first entry, second entry', undefined]);
});

it('writes several blocks at once, and goes on from wherever a write stopped', async () => {
  const path = temporaryPath();
  const partCounts = [];
  const writer = new LogWriter({ path, replace: false }, (file) => (parts, position, done) => {
    partCounts.push(parts.length);
    write(file, Buffer.concat(parts).subarray(0, 3_500_000), 0, undefined, position, done);
  });
  const entries = [...'abcdefg'].map((letter) => letter.repeat(1_500_000));
  for (const entry of entries) append(writer, entry);
  await writer.close();
  expect(content(path) === entries.join('')).toBe(true);
  expect(Math.max(...partCounts)).toBeGreaterThan(2);
});

it('finishes a flush while more keeps arriving', async () => {
  const path = temporaryPath();
  let busy = true;
  const writer = new LogWriter({ path, replace: false }, (file) => ([bytes], position, done) => {
    if (busy) append(writer, 'more');
    write(file, bytes, 0, bytes.length, position, done);
  });
  append(writer, 'first');
  await writer.flush();
  expect(content(path)).toMatch(/^first/);
  busy = false;
  await writer.close();
});

it('lets a reader see the whole log, whenever the disk fails and recovers', async () => {
  const path = temporaryPath();
  let room = 0;
  const writer = new LogWriter({ path, replace: false }, (file) => ([bytes], position, done) => {
    const length = Math.min(bytes.length, room - position);
    if (length > 0) write(file, bytes, 0, length, position, done);
    else setImmediate(done, Object.assign(new Error(), { code: 'ENOSPC' }), 0);
  });
  const reader = new LogReader(path);
  let log = '';
  const sizes = [5, 7, 1_500_000, 900_000, 3, 3_000_000, 11, 2_000_000, 2_000_000, 1, 4];
  const growths = [0, 15, 0, 1_000_000, 0, 2_000_000, 2_400_000, 500, 9_000_000, -9_000_000, 0];
  for (const [turn, size] of sizes.entries()) {
    const entry = String.fromCharCode(97 + turn).repeat(size);
    append(writer, entry);
    log += entry;
    room += growths[turn];
    await writer.flush();
    const end = reader.extend(writer.written, structuredClone(writer.failure ? writer.shareUnwritten() : []));
    const read = Buffer.alloc(end - FILE_HEADER_BYTES);
    expect(reader.copyInto(read, FILE_HEADER_BYTES)).toBe(log.length);
    expect(read.toString() === log).toBe(true);
  }
  reader.close();
  await writer.close();
});
