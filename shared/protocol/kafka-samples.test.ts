import { describe, expect, it } from 'vitest';
import { loadSamples } from '../../main/testing/messages.ts';
import { readMessage } from './reader.ts';
import { findLayout, listApis } from './schemas.ts';
import { writeMessage } from './writer.ts';

const samples = loadSamples();

function bytes(hex) {
  return new Uint8Array(Buffer.from(hex, 'hex'));
}

it('knows exactly the APIs, versions and directions that Kafka does', () => {
  const known = listApis().flatMap(({ key, name, min, max }) =>
    Array.from({ length: max - min + 1 }, (_, index) => min + index).flatMap((version) =>
      ['request', 'response']
        .filter((direction) => findLayout(key, version, direction))
        .map((direction) => `${key} ${name} v${version} ${direction}`),
    ),
  );
  const sampled = samples.map(
    ({ apiKey, api, version, direction }) => `${apiKey} ${api} v${version} ${direction}`,
  );
  expect(known.sort()).toEqual([...new Set(sampled)].sort());
});

describe.each([...new Set(samples.map(({ api }) => api))])('%s', (api) => {
  const cases = samples
    .filter((sample) => sample.api === api)
    .map((sample) => ({
      ...sample,
      layout: findLayout(sample.apiKey, sample.version, sample.direction),
      name: `v${sample.version} ${sample.direction}, ${sample.kind}`,
    }));

  it('is read with the values that Kafka wrote', () => {
    for (const { frame, layout, header, body, name } of cases) {
      expect(readMessage(bytes(frame), layout), name).toEqual({ header, body, trailing: new Uint8Array() });
    }
  });

  it('is written back as the same bytes', () => {
    for (const { frame, layout, name } of cases) {
      const written = writeMessage(readMessage(bytes(frame), layout), layout);
      expect(Buffer.from(written).toString('hex'), name).toBe(frame);
    }
  });
});
