import { expect, it } from 'vitest';
import { asksForTls, refuseMixedSchemes } from './address-scheme.ts';

it.each([
  ['SSL://kafka:9093', true],
  ['"sasl_ssl://kafka:9093"', true],
  ['bootstrap.servers=a:9093,SASL_SSL://b:9093', true],
  ['kafka+ssl://kafka:9096', true],
  ['SASL_PLAINTEXT://kafka:9092', false],
  ['INTERNAL://ssl:9092', false],
  ['ssl.example.org:9092', false],
])('%s asks for TLS: %s', (typed, tls) => {
  expect(asksForTls(typed)).toBe(tls);
  expect(() => refuseMixedSchemes(typed, 'target')).not.toThrow();
});

it('refuses the listeners of both kinds, as advertised.listeners holds them', () => {
  expect(() => refuseMixedSchemes('PLAINTEXT://a:9092,SSL://a:9093', 'target')).toThrow(
    'both TLS and plaintext',
  );
});
