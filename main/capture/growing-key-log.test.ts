import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { KeyLog } from '../../shared/tls/key-log.ts';
import { testFolder } from '../testing/captures.ts';
import { GrowingKeyLog } from './growing-key-log.ts';

const line = (digit: string) => `CLIENT_RANDOM ${digit.repeat(64)} ${'f'.repeat(96)}\n`;

test('a key log is followed as it is created, written in pieces and started afresh', async () => {
  const [path, keys] = [join(testFolder(), 'keys.log'), new KeyLog()];
  const log = new GrowingKeyLog(path, keys);
  const known = async () => {
    await log.catchUp(true);
    return [...'123'].filter((digit) => keys.secret('CLIENT_RANDOM', digit.repeat(64), 48)).join('');
  };
  expect([await known(), log.notices.length]).toEqual(['', 1]);
  await expect(log.catchUp(false)).rejects.toThrow('Cannot read');
  writeFileSync(path, line('1') + line('2').slice(0, 150));
  expect([await known(), log.notices.length]).toEqual(['1', 0]);
  appendFileSync(path, line('2').slice(150));
  expect(await known()).toBe('12');
  writeFileSync(path, line('3'));
  expect(await known()).toBe('123');
});
