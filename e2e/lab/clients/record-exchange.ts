// Sends records with keys, headers and times once in each codec, then reads them back in a group.
import { fileURLToPath } from 'node:url';
import { compileJava, QUICK_JVM } from '../java.ts';
import { startProcess } from '../processes.ts';
import { pythonWith } from './python.ts';

export const CODECS = ['none', 'gzip', 'snappy', 'lz4', 'zstd'];
/** Less than two batches, so that the broker ends a Fetch in the middle of one. */
const FETCH_BYTES = 1200;

/** Bytes are hex. */
export interface SentRecord {
  time: string;
  key: string | null;
  value: string | null;
  headers: { key: string; value: string | null }[];
}

const hex = (text: string): string => Buffer.from(text).toString('hex');
const START = Date.now();

const PARTICULAR: Partial<SentRecord>[] = [
  {
    key: hex('order-1'),
    value: hex('{"id":9007199254740993,"customer":"Zoë","lines":[{"sku":"A-1","count":2}]}'),
    headers: [
      { key: 'trace-id', value: hex('7f3a') },
      { key: 'retry', value: null },
    ],
  },
  { key: hex('order-2'), value: `00000186a1${hex('{"id":2}')}` },
  { key: hex('order-1'), value: null },
  { key: '', value: 'ff00fe1b' },
  // Several blocks in every codec's framing.
  { value: hex('<b>repeat</b> '.repeat(10_000)) },
];

export const SENT_RECORDS: SentRecord[] = Array.from({ length: 30 }, (_, index) => ({
  time: new Date(START - index * 1000).toISOString(),
  key: null,
  value: hex(`shipped order ${index}`),
  headers: [],
  ...PARTICULAR[index],
}));

/** The group is named as the topic is. */
export async function exchangeRecords(
  client: 'java' | 'confluent-kafka',
  bootstrap: string,
  topic: string,
): Promise<void> {
  const driver = (name: string): URL => new URL(`drivers/${name}`, import.meta.url);
  const [command = '', ...args] =
    client === 'java'
      ? ['java', ...QUICK_JVM, '-cp', await compileJava(driver('RecordExchange.java')), 'RecordExchange']
      : [await pythonWith(client), '-B', fileURLToPath(driver('record_exchange.py'))];
  const input = SENT_RECORDS.map(({ time, key, value, headers }) =>
    [Date.parse(time), key, value, ...headers.flatMap((header) => [header.key, header.value])]
      .map(String)
      .join(),
  ).join('\n');
  const { code, stderr } = await startProcess(
    command,
    [...args, bootstrap, topic, CODECS.join(), `${FETCH_BYTES}`],
    {
      input,
      timeoutMs: 90_000,
    },
  ).ended;
  if (code !== 0) throw new Error(`${client} exited with ${code}: ${stderr}`);
}
