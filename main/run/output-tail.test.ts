import { once } from 'node:events';
import { PassThrough } from 'node:stream';
import { setImmediate as turn } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { OutputTail } from './output-tail.ts';

test('shows whole lines only, without colours, and the last one at the end', async () => {
  const [tail, stream] = [new OutputTail(), new PassThrough()];
  tail.follow(stream, () => {});
  for (const text of ['\x1b[31mred\x1b[0m\r', '\nhalf a sec']) {
    stream.write(text);
    await turn();
  }
  expect(tail.text).toBe('red\n');
  await once(stream.end('ret'), 'close');
  expect(tail.text).toBe('red\nhalf a secret\n');
});
