import { PassThrough } from 'node:stream';
import { afterEach, expect, test, vi } from 'vitest';
import { ask, askSecret } from './ask.ts';

afterEach(() => vi.restoreAllMocks());

async function typing(keys, question) {
  const [keyboard, screen] = [Object.assign(new PassThrough(), { isTTY: true }), new PassThrough()];
  vi.spyOn(process, 'stdin', 'get').mockReturnValue(keyboard);
  vi.spyOn(process, 'stderr', 'get').mockReturnValue(screen);
  const asked = question('Well?');
  keyboard.write(keys);
  return { answer: await asked, shown: String(screen.read()) };
}

test('an answer is echoed, and a secret is not', async () => {
  expect(await typing('yes\r', ask)).toEqual({ answer: 'yes', shown: expect.stringMatching(/Well\?.*yes/) });
  expect(await typing('hunter2\r', askSecret)).toEqual({ answer: 'hunter2', shown: 'Well? \n' });
});

test.each(['\x03', '\x04'])('the key %j ends a question without an answer', async (key) => {
  for (const question of [ask, askSecret]) expect((await typing(key, question)).answer).toBeUndefined();
});
