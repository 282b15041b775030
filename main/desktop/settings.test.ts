import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Settings } from './settings.ts';

test('settings that the app wrote in format 1 open whole', () => {
  const path = fileURLToPath(new URL('../../fixtures/settings-1.json', import.meta.url));
  expect(new Settings(path).values).toMatchObject(JSON.parse(readFileSync(path, 'utf8')));
});
