// A Schema Registry that others wrote, and records from confluent-kafka's serializers. Needs Go.
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { cachedDirectory } from '../cache.ts';
import { pythonWith } from '../clients/python.ts';
import { run, startProcess } from '../processes.ts';

const HERE = fileURLToPath(new URL('.', import.meta.url));

export const REGISTRY_LOGIN = { user: 'reader', secret: 'registry-lab-secret' };
const LOGIN = `${REGISTRY_LOGIN.user}:${REGISTRY_LOGIN.secret}`;

export const SCHEMA_FILES = ['invoice.avsc', 'money.avsc', 'shop.proto', 'money.proto'].map((name) =>
  join(HERE, name),
);

/** In Protobuf's own JSON, which Google's library turns into the message. */
const SENT_ORDER = {
  id: '-9007199254740993',
  customer_name: 'Zoë',
  total: { currency: 'EUR', cents: '1250' },
  lines: [{ sku: 'tea', change: -3 }],
  counts: { seen: '18446744073709551615' },
  state: 'PAID',
  placed: '2026-01-02T03:04:05.678Z',
  wait: '-1.500s',
  extra: { list: [1.5, null, 'x', { deep: false }] },
  gift: false,
  weights: [0.1, 2.5],
  phone: '4915112345678',
  retries: 0,
  tag: '',
};
/** `INVOICE` of `serializers.py`. */
const SENT_INVOICE = {
  id: '9007199254740993',
  customer: 'Zoë',
  total: { currency: 'EUR', amount: '-12345678901234567890.05' },
  due: '1969-12-31',
  at: '13:14:15.016',
  sent: '2026-01-02T03:04:05.678901Z',
  weights: [0.1, 2.5],
  notes: { a: null, b: true, c: 0.25 },
  tag: 'cafe',
  next: null,
};

/** The values that a registry decodes, by their record's header `case`. */
export const SENT_VALUES = {
  avro: SENT_INVOICE,
  'avro-header': SENT_INVOICE,
  protobuf: SENT_ORDER,
  'protobuf-first': { items: ['tea'] },
  'protobuf-nested': SENT_ORDER.lines[0],
  'protobuf-header': SENT_ORDER.lines[0],
  'protobuf-text': SENT_ORDER,
  json: { id: '9007199254740993' },
  timestamp: '1790000000000',
};

export async function startRegistry(): Promise<{ url: string; stop(): Promise<unknown> }> {
  const cwd = join(HERE, 'go');
  const sources = readdirSync(cwd).map((name) => readFileSync(join(cwd, name), 'utf8'));
  const directory = await cachedDirectory('go-registry', sources.join(), (draft) =>
    run('go', ['build', '-o', join(draft, 'registry')], { cwd }),
  );
  const registry = startProcess(join(directory, 'registry'), [], {
    env: { AUTHORIZATION: `Basic ${btoa(LOGIN)}` },
  });
  const [url] = await registry.waitFor(/http:\S+(?=\n)/);
  return { url, stop: () => registry.stop() };
}

export async function produceWithSchemas(bootstrap: string, topic: string, url: string): Promise<void> {
  const args = [bootstrap, topic, url, LOGIN, JSON.stringify(SENT_ORDER)];
  await run(await pythonWith('confluent-serializers'), ['-B', join(HERE, 'serializers.py'), ...args]);
}
