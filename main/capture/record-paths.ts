import { jsonOf } from '../../shared/payloads/formats.ts';
import type { Json } from '../../shared/payloads/payload.ts';
import type { KafkaRecord } from '../../shared/records/batch.ts';
import type { Capture } from './capture.ts';

const MAX_PATHS = 100;
/** A larger key or value is not parsed for its paths. */
const MAX_PARSED_BYTES = 256 * 1024;

type Leaf = null | boolean | number | string;

/** A record's first `key.PATH` and `value.PATH` fields, each with one of its values. */
export function pathsOf({ payloads }: Capture, topic: string, record: KafkaRecord): Map<string, Leaf> {
  const paths = new Map<string, Leaf>();
  const add = (path: string, json: Json): void => {
    if (paths.size >= MAX_PATHS) return;
    if (Array.isArray(json)) for (const item of json.slice(0, 1)) add(path, item);
    else if (typeof json === 'object' && json !== null)
      for (const [name, member] of Object.entries(json)) add(`${path}.${name}`, member);
    else if (path.includes('.')) paths.set(path, json);
  };
  for (const part of ['key', 'value'] as const) {
    const payload = (record[part]?.length ?? 0) <= MAX_PARSED_BYTES && payloads.read(topic, record, part);
    add(part, (payload && jsonOf(payload)) ?? null);
  }
  return paths;
}
