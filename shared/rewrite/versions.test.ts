import { describe, expect, it } from 'vitest';
import { request, response, responseBody } from '../../main/testing/messages.ts';
import { runRelay } from '../../main/testing/run-relay.ts';
import { labelNames } from '../capture/frame.ts';
import { UserError } from '../user-error.ts';
import { parseVersionPolicy } from './versions.ts';

/** Ranges are written as `{ key: [min, max] }`. */
function offer(ranges, mode, caps = [], rest = {}) {
  const ApiKeys = Object.entries(ranges).map(([key, [MinVersion, MaxVersion]]) => ({
    ApiKey: Number(key),
    MinVersion,
    MaxVersion,
  }));
  const sent = response('ApiVersions', 3, { ApiKeys, ...rest });
  const moves = [
    ['client', request('ApiVersions', 3)],
    ['broker', sent],
  ];
  const { relayed, frames } = runRelay(moves, { versions: parseVersionPolicy(mode, caps) });
  const body = responseBody('ApiVersions', 3, relayed.broker);
  return {
    body,
    ranges: Object.fromEntries(body.ApiKeys.map((item) => [item.ApiKey, [item.MinVersion, item.MaxVersion]])),
    unchanged: sent.equals(relayed.broker),
    labels: labelNames(frames[1].labels),
    changes: frames[1].notes?.changes,
  };
}

const SASL = { 17: [0, 1], 36: [0, 2] };

describe('known', () => {
  it('passes reviewed ranges byte for byte, and never widens one', () => {
    expect(offer({ 0: [0, 9], 1: [4, 12], ...SASL }, 'known')).toMatchObject({ unchanged: true, labels: [] });
  });

  it('lowers a maximum, raises a minimum and drops what is left empty or unknown, each with its reason', () => {
    const beyond = 'beyond the versions that Kaftap has reviewed';
    const { ranges, labels, changes } = offer(
      { 0: [3, 99], 3: [90, 99], 78: [0, 1], 10000: [0, 3] },
      'known',
    );
    expect(ranges).toEqual({ 0: [3, 13], 78: [1, 1] });
    expect(labels).toEqual(['versions-rewritten']);
    expect(changes).toEqual([
      { path: 'ApiKeys[Produce].MaxVersion', from: 99, to: 13, reason: beyond },
      { path: 'ApiKeys[Metadata]', from: '90..99', to: null, reason: beyond },
      { path: 'ApiKeys[ShareFetch].MinVersion', from: 0, to: 1, reason: beyond },
      { path: 'ApiKeys[Api10000]', from: '0..3', to: null, reason: 'an API that Kaftap does not know' },
    ]);
  });

  it('keeps the feature tags, and tags that it does not know', () => {
    const rest = {
      FinalizedFeaturesEpoch: 7n,
      FinalizedFeatures: [{ Name: 'metadata.version', MaxVersionLevel: 20, MinVersionLevel: 20 }],
      _unknownTags: [{ tag: 77, data: Uint8Array.of(1, 2) }],
    };
    expect(offer({ 0: [0, 99] }, 'known', [], rest).body).toMatchObject(rest);
  });
});

it('changes nothing when off', () => {
  expect(offer({ 0: [0, 99], 10000: [0, 3] }, 'off')).toMatchObject({ unchanged: true, labels: [] });
});

it.each([
  ['legacy-sasl', []],
  ['known', ['SaslHandshake=0..0']],
  ['known', ['SaslAuthenticate=9..9']],
])('takes away handshake v1 and SaslAuthenticate together, under %s %j', (mode, caps) => {
  expect(offer(SASL, mode, caps).ranges).toEqual({ 17: [0, 0] });
});

describe('a cap', () => {
  it.each([
    ['Produce=3..7', [3, 7]],
    [' "produce = v3-v7" ', [3, 7]],
    ['0=..7', [2, 7]],
    ['PRODUCE=5..', [5, 9]],
    ['Produce=0..99', [2, 9]],
    ['Produce=10..12', undefined],
  ])('%s narrows 2..9 to %j', (cap, range) => {
    const { ranges, changes = [] } = offer({ 0: [2, 9] }, 'known', [cap]);
    expect(ranges[0]).toEqual(range);
    for (const { reason } of changes) expect(reason).toBe('your cap');
  });

  it.each([
    [['Produce'], 'is not a cap'],
    [['Prodcue=1..2'], '"Prodcue" is not a Kafka API'],
    [['Produce=7'], 'is ambiguous'],
    [['Produce=7..3'], 'minimum above its maximum'],
    [['Produce=1..2,produce=3..4'], 'Produce has two caps'],
  ])('%j is refused', (caps, message) => {
    expect(() => parseVersionPolicy('known', caps)).toThrow(UserError);
    expect(() => parseVersionPolicy('known', caps)).toThrow(message);
  });

  it('is refused beside "off"', () => {
    expect(() => parseVersionPolicy('off', ['Produce=3..7'])).toThrow('cannot apply a cap');
  });
});
