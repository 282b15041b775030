import { expect, it } from 'vitest';
import { formatAddress } from '../../shared/address.ts';
import { parseSettings, routeFor } from './settings.ts';

const parse = (options) => parseSettings({ target: 'kafka:9092', ...options });

it.each([
  [{ listen: '' }, { listen: { host: 'localhost', port: 19092 } }],
  [{ listen: ' 29092 ' }, { listen: { host: 'localhost', port: 29092 } }],
  [{ listen: ':0' }, { listen: { host: 'localhost', port: 0 } }],
  [{ listen: 'PLAINTEXT://[::]:9000' }, { listen: { host: '::', port: 9000 } }],
  [{ brokerPorts: '19093 – 19099' }, { brokerPorts: { first: 19093, last: 19099 } }],
  [{ advertiseHost: '"Host.Docker.Internal"' }, { advertiseHost: 'host.docker.internal' }],
  [{ maxSize: '500 MB' }, { recording: { maxBytes: 500_000_000 } }],
  [{ maxSize: '1.5gib' }, { recording: { maxBytes: 1_610_612_736 } }],
])('reads %j', (options, settings) => {
  expect(parse(options)).toMatchObject(settings);
});

it.each([
  [{ listen: '70000' }, 'is not a port'],
  [{ brokerPorts: '19093' }, 'is not a port range'],
  [{ brokerPorts: '9-5' }, 'ends before it starts'],
  [{ advertiseHost: 'host:19092' }, 'give the host alone'],
  [{ advertiseHost: '0.0.0.0' }, 'no client can dial'],
  [{ advertiseHost: 'alice:heron@host' }, /^An address takes no user name or password/],
  [{ routes: ['kafka:9092'] }, 'is not a route'],
  [{ routes: ['kafka:9092=alice:heron@host'] }, /^An address takes no user name or password/],
  [{ maxSize: 'lots' }, 'is not a size'],
  [{ maxSize: '0' }, 'is not a size'],
])('refuses %j, and names its option', (options, message) => {
  expect(() => parse(options)).toThrow(message);
  expect(() => parse(options)).toThrow(
    expect.objectContaining({ name: 'UserError', option: Object.keys(options)[0] }),
  );
});

it('prefers a route for one port to a route for the whole host', () => {
  const { routes } = parse({ routes: ['kafka=10.0.0.1, KAFKA:9093 = [::1]:1'] });
  const dialled = (host, port) => formatAddress(routeFor({ host, port }, routes));
  expect([dialled('kafka', 9092), dialled('Kafka', 9093), dialled('other', 9092)]).toEqual([
    '10.0.0.1:9092',
    '[::1]:1',
    'other:9092',
  ]);
});
