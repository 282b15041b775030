import { once } from 'node:events';
import { createServer, type RequestListener } from 'node:http';
import type { AddressInfo } from 'node:net';
import { expect, onTestFinished, test } from 'vitest';
import type { RegistrySettings } from '../../shared/api/decoding.ts';
import { PayloadDecoder } from '../../shared/payloads/decoder.ts';
import { CaptureSchemas } from '../schemas/capture-schemas.ts';
import { Registry } from './registry.ts';

async function askingOf(answer: RequestListener, settings: Partial<RegistrySettings> = {}) {
  const paths: string[] = [];
  const server = createServer((request, response) => {
    paths.push(request.url ?? '');
    answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/apis/`;
  const registry = await Registry.open({ url, ...settings });
  onTestFinished(async () => {
    await registry.close();
    server.close().closeAllConnections();
  });
  const schemas = new CaptureSchemas(() => payloads.changed());
  const payloads: PayloadDecoder = new PayloadDecoder(schemas);
  schemas.use(registry);
  const read = (id: number) =>
    payloads.read('t', { key: null, value: Uint8Array.of(0, 0, 0, 0, id, 84), headers: [] }, 'value');
  return { paths, schemas, read };
}

test('the bytes show with the reason until a slow registry answers, which is asked once', async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const { read, schemas, paths } = await askingOf(
    async ({ headers }, response) => {
      await held;
      response.writeHead(headers.authorization === 'Bearer t0ken' ? 200 : 401).end('{"schema":"\\"int\\""}');
    },
    { secret: 't0ken\n' },
  );
  for (const _ of [1, 2])
    expect(read(7)).toMatchObject({
      decoded: undefined,
      problem: expect.stringMatching(/^Waiting for schema 7/),
    });
  release();
  await schemas.settled();
  expect(read(7)?.decoded?.json).toBe(42);
  expect(paths).toEqual(['/apis/schemas/ids/7']);
  schemas.use(undefined);
  expect(read(7)?.problem).toContain('no registry is named');
});

test('a refused login is not tried for every schema, and is not echoed', async () => {
  const { read, schemas, paths } = await askingOf(
    (_, response) => response.writeHead(401).end('bad: hunter2'),
    {
      user: 'me',
      secret: 'hunter2',
    },
  );
  for (let id = 1; id <= 100; id++) read(id);
  await schemas.settled();
  expect(read(100)?.problem).toMatch(/^http:\S+ refused the login \(HTTP 401\)$/);
  expect(paths.length).toBeLessThanOrEqual(4);
});

let version = 0;
test.for<[string, RequestListener]>([
  ['does not have schema 1', (_, response) => response.writeHead(404).end()],
  ['redirect', (_, response) => response.writeHead(302, { location: '/elsewhere' }).end()],
  ['Is it a Schema Registry?', (_, response) => response.end('<html>')],
  ['Cannot reach', (request) => request.socket.destroy()],
  ['gave over 4', (_, response) => response.end('x'.repeat(5_000_000))],
  ['cannot be used', (_, response) => response.end('{"schema":"message {","schemaType":"PROTOBUF"}')],
  [
    'too many references',
    (_, response) =>
      response.end(
        JSON.stringify({ schema: '"int"', references: [{ name: 'a', subject: 'a', version: ++version }] }),
      ),
  ],
])('says why a schema is missing: %s', async ([reason, answer]) => {
  const { read, schemas } = await askingOf(answer);
  read(1);
  await schemas.settled();
  expect(read(1)?.problem).toContain(reason);
});

test.for(['localhost:8081', 'http://me:hunter2@localhost', 'http://localhost?key=hunter2'])(
  'refuses %s',
  async (url) => {
    await expect(Registry.open({ url })).rejects.toThrow(/^The registry's address (?!.*hunter2)/);
  },
);

test('a schema that failed stays missing after another has come, and one that the registry lacks does not count', async () => {
  const statuses = { 1: 404, 2: 500, 3: 200 };
  const { read, schemas } = await askingOf(({ url }, response) =>
    response.writeHead(statuses[url.at(-1)]).end('{"schema":"\\"int\\""}'),
  );
  const shortfalls = [];
  for (const id of [1, 2, 3]) {
    read(id);
    await schemas.settled();
    shortfalls.push(schemas.shortfall);
  }
  expect(shortfalls).toEqual([
    undefined,
    ...Array(2).fill(expect.stringMatching(/^Some schemas are missing.*500/)),
  ]);
});
