import { expect, it } from 'vitest';
import { formatAddress, parseAddressList } from './address.ts';
import { UserError } from './user-error.ts';

const read = (typed) => parseAddressList(typed, 'target').map(formatAddress);

function refusal(typed) {
  try {
    return read(typed);
  } catch (error) {
    expect(error).toBeInstanceOf(UserError);
    expect(error.option).toBe('target');
    return error.message;
  }
}

it.each([
  'kafka:9092',
  ' KAFKA:9092\r\n',
  '\ufeffkafka:9092\u200b',
  '\u00a0kafka:9092,',
  '"kafka:9092"',
  '“kafka:9092”',
  '`kafka:9092`',
  'kafka: 9092',
  'SASL_SSL://kafka:9092',
  'kafka://kafka:9092/',
  'bootstrap.servers=kafka:9092',
  'spring.kafka.bootstrap-servers: kafka:9092',
  'KAFKA_BOOTSTRAP_SERVERS="kafka:9092"',
  "'bootstrap.servers': 'kafka:9092',",
  "bootstrap_servers=['kafka:9092'],",
])('reads %j as a clean address', (typed) => {
  expect(read(typed)).toEqual(['kafka:9092']);
});

it.each([
  'a:1,[::1]:2',
  'a:1, [::1]:2',
  'a:1 [::1]:2',
  'a:1;[::1]:2',
  'a:1,\\\n  [::1]:2',
  '["a:1", "[::1]:2"]',
  'SSL://a:1,SSL://[::1]:2',
])('reads the list %j', (typed) => {
  expect(read(typed)).toEqual(['a:1', '[::1]:2']);
});

it('reads a name with many underscores without stalling', () => {
  const typed = `${'a_'.repeat(100)}b:9092`;
  expect(read(typed)).toEqual([typed]);
});

it.each(['10.0.0.7:9092', 'my_kafka-1.example.org.:9092', '[fe80::1%eth0]:9092', 'bootstrap-server:9092'])(
  'leaves %s as it is',
  (typed) => {
    expect(read(typed)).toEqual([typed]);
  },
);

it.each([
  ['', 'The address is empty'],
  ['kafka', '"kafka" has no port: use HOST:PORT, such as kafka:9092'],
  ['kafka:', '"kafka:" has no port: use HOST:PORT, such as kafka:9092'],
  ['[::1]', 'such as [::1]:9092'],
  ['9092', '"9092" has no host: use HOST:PORT, such as localhost:9092'],
  [':9092', '":9092" has no host: use HOST:PORT, such as localhost:9092'],
  ['::1:9092', 'put an IPv6 address in brackets'],
  ['kafka:0', '"0" is not a port'],
  ['kafka:65536', '"65536" is not a port'],
  ['kafka:9O92', '"9O92" is not a port'],
  ['<broker>:9092', '"<broker>" is not a host name'],
  ['kaf\x1bka:9092', '"kaf\\x1bka" is not a host name'],
])('refuses %j, naming the cause', (typed, message) => {
  expect(refusal(typed)).toContain(message);
});

it.each([
  'kafka://alice:heron quartz@kafka:9092',
  'Endpoint=sb://hub.servicebus.windows.net/;SharedAccessKeyName=root;SharedAccessKey=heron=',
  'kafka:9092?password=heron',
])('refuses %s without repeating its secret', (typed) => {
  expect(refusal(typed)).toMatch(/takes no user name or password|is a connection string/);
  expect(refusal(typed)).not.toContain('heron');
});
