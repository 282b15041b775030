import { expect, it } from 'vitest';
import { listApis } from '../protocol/schemas.ts';
import { REVIEWED_VERSIONS } from './reviewed-versions.ts';

const versionsOf = (name, min, max) =>
  Array.from({ length: max - min + 1 }, (_, index) => `${name} v${min + index}`);
const generated = listApis().flatMap(({ name, min, max }) => versionsOf(name, min, max));
const reviewed = Object.entries(REVIEWED_VERSIONS).flatMap(([name, [min, max]]) =>
  versionsOf(name, min, max),
);

// When a newer Kafka fails this, read what each named version adds, then widen REVIEWED_VERSIONS.
it('leaves unreviewed only the versions that Kafka marks unstable', () => {
  const backlog = generated.filter((version) => !reviewed.includes(version));
  expect(backlog).toEqual(['InitProducerId v6']);
  expect(backlog).toEqual(
    listApis().flatMap(({ name, max, unstable }) => (unstable ? `${name} v${max}` : [])),
  );
});

it('offers no version that cannot be decoded', () => {
  expect(reviewed.filter((version) => !generated.includes(version))).toEqual([]);
});
