import { expect, test } from 'vitest';
import { errorCodesByName } from '../protocol/error-codes.ts';
import { listApis } from '../protocol/schemas.ts';
import { ERRORS_OF } from './error-table.ts';
import { PRESETS } from './presets.ts';
import { parseRule, requireRules } from './rule.ts';
import { FaultRules } from './rule-set.ts';
import { suggestFaults } from './suggestions.ts';

test.each([
  ['delay 3s', { action: 'delay', ms: 3000 }, undefined],
  ['  Delay  1.5 s  TIMES 2  WHEN api == Fetch\n', { action: 'delay', ms: 1500 }, 2],
  ['error not-leader-or-follower times 10', { action: 'error', code: 6 }, 10],
  ['error 10 when topic == "a when b times 3"', { action: 'error', code: 10 }, undefined],
  ['lose_reply when not (client ~ a or user not in {b, c})', { action: 'lose-reply' }, undefined],
  ['expire-session 1min when user == alice', { action: 'expire-session', ms: 60_000 }, undefined],
])('reads %j', (text, fault, times) => {
  expect(parseRule(text)).toMatchObject({ fault, times });
});

test.each([
  ['', 'A rule starts with one of delay'],
  ['disconect', 'Did you mean disconnect?'],
  ['delay 3', 'needs a duration'],
  ['delay 0s', 'needs a duration'],
  ['throttle 25h', 'needs a duration'],
  ['disconnect 3s', 'Expected times or when'],
  ['disconnect times 0', 'times needs a whole number'],
  ['disconnect times', 'times needs a whole number'],
  ['disconnect when api == Fetch times 2', 'times comes before when'],
  ['disconnect when', 'when needs a filter'],
  ['disconnect when api == Fech', 'Did you mean Fetch?'],
  ['disconnect when latency > 1s', 'but not "latency"'],
  ['disconnect when api == Fetch && !(error)', 'but not "error"'],
  ['disconnect when orders', 'but not "orders"'],
  ['disconnect when topic', 'but not "topic"'],
  ['disconnect when body.Acks == 0', 'but not "body.Acks"'],
  ['refuse-login when topic == a', 'but not "topic"'],
  ['refuse-login when api == Produce', 'does not apply to Produce'],
  ['throttle 1s when api == SaslAuthenticate', 'does not apply to SaslAuthenticate'],
  ['error MESSAGE_TO_LARGE', 'Did you mean MESSAGE_TOO_LARGE?'],
  ['error NONE', 'No error is named'],
  [
    'error MESSAGE_TOO_LARGE when api == Heartbeat',
    'Heartbeat cannot carry MESSAGE_TOO_LARGE. A broker gives it for Produce',
  ],
  ['error MESSAGE_TOO_LARGE when api == Fetch || api == Heartbeat', 'cannot carry MESSAGE_TOO_LARGE'],
  ['error MESSAGE_TOO_LARGE when api != Produce', 'cannot carry MESSAGE_TOO_LARGE'],
  ['error SASL_AUTHENTICATION_FAILED', 'Use refuse-login'],
])('refuses %j', (text, message) => {
  expect(() => parseRule(text)).toThrow(message);
});

test('names the bad rule among several', () => {
  expect(() => requireRules(['disconnect', 'delay'])).toThrow('In "delay": delay needs');
});

test("the table holds only Kafka's own APIs and errors", () => {
  const known = errorCodesByName();
  expect(ERRORS_OF.has(-1)).toBe(false);
  expect([...ERRORS_OF.values()].flat().filter((name) => !known.has(name))).toEqual([]);
});

test('each suggested rule hits the request that it was made for', () => {
  for (const { key } of listApis()) {
    const request = {
      apiKey: key,
      version: 1,
      client: 'a "b" when',
      user: 'u',
      broker: [],
      topics: ['t'],
      groups: [],
    };
    for (const { rule } of suggestFaults(request, true)) {
      const rules = new FaultRules();
      rules.set([{ rule, on: true }]);
      const apiKey = /^(refuse|expire)/.test(rule) ? 36 : key;
      expect(
        rules.hit({ ...request, apiKey }, () => true),
        rule,
      ).toBe(true);
    }
  }
});

test.each(PRESETS)('the preset $title is a rule', ({ rule }) => {
  expect(() => parseRule(rule)).not.toThrow();
});
