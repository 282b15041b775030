import dns from 'node:dns/promises';
import { afterEach, expect, test, vi } from 'vitest';
import { dial } from './dial.ts';
import { hostsFileAdvice, lookupFor } from './keep-hosts.ts';
import { parseSettings } from './settings.ts';

const broker = { host: 'b1.test', port: 9092 };
const listen = { host: 'localhost', port: 19092 };

/** Stands in for the system's resolver and the DNS servers, so that no query leaves. */
function resolvers(hostsFile: Record<string, string>, inDns: Record<string, string>) {
  const answer = async (address?: string) => (address ? [address] : Promise.reject(new Error('unknown')));
  const lookup = async (host: string) =>
    (await answer(hostsFile[host] ?? inDns[host])).map((address) => ({ address, family: 4 }));
  vi.spyOn(dns, 'lookup').mockImplementation(lookup as never);
  vi.spyOn(dns, 'resolve4').mockImplementation((host) => answer(inDns[host]));
  vi.spyOn(dns, 'resolve6').mockImplementation(() => answer());
}

afterEach(() => vi.restoreAllMocks());

test("a kept host is looked up in DNS, past the hosts file's line for it", async () => {
  resolvers({ 'b1.test': '127.0.0.1' }, { 'b1.test': '192.0.2.1' });
  expect(await lookupFor(broker, broker, true)?.(broker.host)).toEqual([{ address: '192.0.2.1', family: 4 }]);
});

test('a route to another host is looked up as usual', () => {
  expect(lookupFor(broker, { host: 'tunnel.test', port: 1 }, true)).toBeUndefined();
  expect(lookupFor(broker, broker, false)).toBeUndefined();
});

test.each([{}, { 'b1.test': '127.0.0.1' }])(
  'with DNS answering %o, the dial asks for a route',
  async (inDns) => {
    resolvers({ 'b1.test': '127.0.0.1' }, inDns);
    const dialled = await dial(
      broker,
      () => true,
      new AbortController().signal,
      lookupFor(broker, broker, true),
    );
    expect(dialled).toMatchObject({ code: 'NOT_IN_DNS', message: expect.stringContaining('add a route') });
  },
);

test("a DNS answer that is Kaftap's own listener is refused as a loop", async () => {
  resolvers({}, { 'b1.test': '192.0.2.1' });
  const dialled = await dial(
    broker,
    () => true,
    new AbortController().signal,
    lookupFor(broker, broker, true),
  );
  expect(dialled).toMatchObject({ code: 'LOOP' });
});

test('the advice lists the names that do not lead to Kaftap yet', async () => {
  resolvers({ 'b1.test': '127.0.0.1' }, { 'b2.test': '192.0.2.2' });
  const isOwn = ({ host }: { host: string }) => host === '127.0.0.1';
  const advice = await hostsFileAdvice(['b1.test', 'b2.test', 'b3.test', '192.0.2.4'], listen, isOwn);
  expect(advice).toMatch(/: 127\.0\.0\.1 b2\.test b3\.test$/);
  expect(await hostsFileAdvice(['b1.test'], listen, isOwn)).toBeUndefined();
});

test('keeping hosts and advertising another contradict each other', () => {
  expect(() => parseSettings({ target: 'b1.test:1', keepHosts: true, advertiseHost: 'x' })).toThrow(
    'drop one',
  );
});
