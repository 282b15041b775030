import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect, test } from 'vitest';
import { testFolder } from '../testing/captures.ts';
import { Profiles } from './profiles.ts';

const path = fileURLToPath(new URL('../../fixtures/profiles-1.json', import.meta.url));

test('profiles that the app wrote in format 1 open whole', () => {
  const profiles = new Profiles(path).all();
  expect(profiles.map(({ name }) => name)).toEqual(['Billing', 'Orders']);
  expect(profiles).toMatchObject(JSON.parse(readFileSync(path, 'utf8')).profiles);
});

test('a removed profile comes back whole, but never in place of a newer one', () => {
  const copy = join(testFolder(), 'profiles.json');
  copyFileSync(path, copy);
  const profiles = new Profiles(copy);
  const [billing, orders] = profiles.all();
  profiles.remove('Orders');
  expect(profiles.all()).toEqual([billing]);
  profiles.restore('Orders');
  expect(profiles.all()).toEqual([orders, billing]);

  profiles.remove('Orders');
  profiles.save({ name: 'Orders', options: { proxy: { target: 'localhost:9092' } } });
  expect(() => profiles.restore('Orders')).toThrow('Another profile has been saved');
});
