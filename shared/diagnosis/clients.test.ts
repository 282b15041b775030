import { expect, test } from 'vitest';
import { API } from '../protocol/api-keys.ts';
import { reportOnClose } from './client-settings.ts';
import { familyOf, softwareOf } from './clients.ts';
import { newHistory } from './history.ts';

test.each([
  ['billing', 'probably KafkaJS'],
  ['producer-1', 'probably Java'],
])('%s, which opens with ApiVersions v2, is %s', (clientId, software) => {
  const opening = [{ apiKey: API.ApiVersions, version: 2, correlationId: 0 }];
  expect(softwareOf({ ...newHistory(1), clientId, opening })).toBe(software);
});

test.each([
  ['kaftap-check', 'Java', '`password` in `sasl.jaas.config`'],
  ['kaftap-check', 'librdkafka', '`sasl.password`'],
  ['kaftap-check', undefined, 'the password'],
  ['sarama', 'Java', '`Net.SASL.Password`'],
])('for %s, after a check of a file for %s, the password is %s', (clientId, checkedFamily, password) => {
  const opened = {
    type: 'open',
    time: 0,
    connection: 1,
    client: '',
    broker: '',
    nodeId: null,
    checkedFamily,
  };
  expect(familyOf({ ...newHistory(1), clientId, opened }).password).toBe(password);
});

test("the words of a checked file's client are not put in the check's mouth", () => {
  const history = { ...newHistory(1), clientId: 'kaftap-check', opened: { checkedFamily: 'Java' } };
  expect(reportOnClose(history)).toBe('your client may only report `Bootstrap broker disconnected`');
});
