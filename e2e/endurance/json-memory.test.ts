// `--json` may take 8 times a frame's size in memory, beyond what the same command takes for a small frame.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import crc32c from 'crc-32/crc32c.js';
import { expect, onTestFinished, test } from 'vitest';
import { request, response } from '../../main/testing/messages.ts';
import { HOST, temporaryPath } from '../../main/testing/proxy-rig.ts';
import { CLI } from '../lab/kaftap-cli.ts';
import { MiB, openClient, scaled, startAnsweringBroker } from './rig.ts';

const TELL_PEAK = `data:text/javascript,process.on('exit', () => console.error('peak', process.resourceUsage().maxRSS))`;

/** Its output is counted, not kept. */
function launch(args: string[]) {
  const child = spawn(process.execPath, ['--import', TELL_PEAK, CLI, ...args]);
  onTestFinished(() => void child.kill('SIGKILL'));
  const seen = { printed: 0, stderr: '' };
  child.stdout.on('data', (chunk) => (seen.printed += chunk.length));
  child.stderr.on('data', (chunk) => (seen.stderr += chunk));
  const ended = once(child, 'close').then(([code]) => {
    expect(code, seen.stderr).toBe(0);
    return { printed: seen.printed, peak: 1024 * Number([...seen.stderr.matchAll(/peak (\d+)/g)].at(-1)[1]) };
  });
  return { child, seen, ended };
}

function varint(value: number): Buffer {
  const bytes = [];
  let rest = value * 2;
  for (; rest > 0x7f; rest >>>= 7) bytes.push((rest & 0x7f) | 0x80);
  return Buffer.from([...bytes, rest]);
}

/** One batch of one record, whose value is text, so that `--records` prints it twice. */
function fetchOf(bytes: number): [Buffer, Buffer] {
  const value = Buffer.alloc(bytes, 'x').fill('€', 0, 3);
  const record = Buffer.concat([Buffer.of(0, 0, 0, 1), varint(bytes), value, Buffer.of(0)]);
  const Records = Buffer.concat([Buffer.alloc(61), varint(record.length), record]);
  Records.writeInt32BE(Records.length - 12, 8);
  Records.writeInt8(2, 16);
  Records.writeInt32BE(1, 57);
  Records.writeInt32BE(crc32c.buf(Records.subarray(21)), 17);
  return [request('Fetch', 16), response('Fetch', 16, { Responses: [{ Partitions: [{ Records }] }] })];
}

function metadataOf(bytes: number): [Buffer, Buffer] {
  const nodes = [1, 2, 3];
  const Partitions = Array(100).fill({ ReplicaNodes: nodes, IsrNodes: nodes });
  const Topics = Array.from({ length: Math.ceil(bytes / 4230) }, (_, at) => ({ Name: `t${at}`, Partitions }));
  return [request('Metadata', 12), response('Metadata', 12, { Topics })];
}

async function measure([asked, answer]: [Buffer, Buffer]) {
  const file = temporaryPath();
  const target = await startAnsweringBroker(answer);
  const proxy = launch(['proxy', '--target', target, '--listen', `${HOST}:0`, '--write', file, '--json']);
  while (!/listening on \S+:\d+\s/.test(proxy.seen.stderr)) await once(proxy.child.stderr, 'data');
  const client = openClient(Number(/listening on \S+:(\d+)/.exec(proxy.seen.stderr)[1]));
  expect((await client.ask(asked)).length).toBe(answer.length);
  client.socket.destroy();
  proxy.child.kill('SIGINT');
  return {
    'proxy --json': await proxy.ended,
    'show --json': await launch(['show', file, '--json']).ended,
    'show --records --json': await launch(['show', file, '--records', '--json']).ended,
  };
}

test.each([
  ['Fetch', fetchOf, scaled(48, 127.9), 5],
  ['Metadata', metadataOf, scaled(24, 127), 2],
])(
  '--json prints a large %s whole, in 8 times its size',
  { timeout: 600_000 },
  async (_, make, mebibytes, times) => {
    const size = Math.floor(mebibytes * MiB);
    const small = await measure(make(100));
    const large = await measure(make(size));
    for (const [command, { peak, printed }] of Object.entries(large)) {
      const ratio = (peak - small[command].peak) / size;
      console.log(`${command}: ${ratio.toFixed(1)} times ${mebibytes} MiB`);
      expect.soft(ratio, command).toBeLessThanOrEqual(8);
      expect(printed, command).toBeGreaterThan((command.includes('records') ? times : 2) * size);
    }
  },
);
