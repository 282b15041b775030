import { expect, test } from 'vitest';
import { bypassWarning, placesOf, replaceTargets } from './target-address.ts';

const targets = [
  { host: 'kafka.example.org', port: 9092 },
  { host: '::1', port: 9093 },
];

test.each([
  ['kafka.example.org:9092', 'P'],
  ['--brokers=Kafka.Example.org:9092,[::1]:9093', '--brokers=P,P'],
  ['-bkafka.example.org:9092', '-bP'],
  ['SASL_SSL://kafka.example.org:9092', 'SASL_SSL://P'],
  ['["other:1", "kafka.example.org:9092"]', '["other:1", "P"]'],
  [`app -b \${B:-kafka.example.org:9092} | cat`, `app -b \${B:-P} | cat`],
])('replaces the address in %s', (given, wanted) => {
  expect(replaceTargets(targets, 'P', { command: ['app', given], env: { BROKERS: given } })).toEqual({
    command: ['app', wanted],
    env: { BROKERS: wanted },
  });
});

test.each([
  'kafka.example.org:90921',
  'old-kafka.example.org:9092',
  'eu.kafka.example.org:9092',
  'mykafka.example.org:9092',
  'kafka-example.org:9092',
  'kafka.example.org',
])('does not take %s for the target', (given) => {
  expect(placesOf(targets, { command: ['app', given], env: { BROKERS: given } })).toEqual([]);
});

test('names the places without quoting them', () => {
  const env = { URL: 'kafka://bob:secret@kafka.example.org:9092', HOME: '/home/bob' };
  expect(placesOf(targets, { command: ['app', '[::1]:9093'], env })).toEqual(['the command', 'URL']);
});

test.each([
  ['kafka.example.org:9092,other:9092', true],
  ['SSL://other:9092, SSL://kafka.example.org:9092', true],
  ['kafka.example.org:9092,[::1]:9093', false],
  ['db1:5432,db2:5432 kafka.example.org:9092', false],
])('warns of a way around the proxy in %s: %s', (word, warns) => {
  expect(bypassWarning(targets, { command: ['app', word], env: {} }) !== undefined).toBe(warns);
});
