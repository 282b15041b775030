import { expect, test } from 'vitest';
import { proxiedSettings } from './librdkafka-proxy.ts';

const read = (more, version = '2.3.0') =>
  proxiedSettings(
    Object.entries({ 'bootstrap.servers': 'kafka:9093', 'security.protocol': 'ssl', ...more }).map(
      ([key, value]) => ({ key, value, line: 0 }),
    ),
    version,
  );

test('reads a list of brokers as librdkafka does', () => {
  expect(read({ 'metadata.broker.list': 'SSL://a:1, b,[::1]:3' }).target).toBe('a:1,b:9092,[::1]:3');
});

test.each([
  ['1.9.2', false],
  ['2.0.2', true],
])('checks the name by default in librdkafka %s: %s', (version, verifyName) => {
  expect(read({}, version).tls).toMatchObject({ verifyChain: true, verifyName });
});

test.each([
  [{ 'security.protocol': 'SASL_SSL' }, 'Kerberos'],
  [{ 'ssl.crl.location': 'secret' }, '`ssl.crl.location`'],
  [{ 'broker.address.family': 'v6' }, '`broker.address.family`'],
  [{ 'bootstrap.servers': '"secret:9092"' }, 'not a list'],
  [{ 'bootstrap.servers': 'PLAINTEXT://secret:9092' }, 'another protocol'],
  [{ 'ssl.key.pem': 'secret' }, 'is not PEM'],
  [{ 'ssl.ca.location': '-----BEGIN secret' }, 'is not a path'],
  [{ 'ssl.certificate.location': 'secret.pem' }, 'with its key'],
  [{ 'enable.ssl.certificate.verification': 'no' }, 'invalid value'],
])('leaves a client with %j alone, and quotes no value', (settings, why) => {
  expect(() => read(settings)).toThrow(why);
  expect(() => read(settings)).not.toThrow('secret');
});
