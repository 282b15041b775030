import { readFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { Profiles } from './profiles.ts';

test('profiles that the app wrote in format 1 open whole', () => {
  const path = fileURLToPath(new URL('../../fixtures/profiles-1.json', import.meta.url));
  const profiles = new Profiles(path).all();
  expect(profiles.map(({ name }) => name)).toEqual(['Billing', 'Orders']);
  expect(profiles).toMatchObject(JSON.parse(readFileSync(path, 'utf8')).profiles);
});
