// What "filter by this" offers for a record.
import type { FoundRecord } from '../../shared/api/record-list.ts';
import { toHex } from '../../shared/bytes.ts';
import { equals, filterValue, stringLiteral } from '../../shared/filter/write.ts';
import { isBinary, lineOf } from '../../shared/payloads/formats.ts';
import { type Payload, readPayload } from '../../shared/payloads/payload.ts';
import { pathsOf } from '../capture/record-paths.ts';
import { type CarriedRecord, listedRecord } from './listed-record.ts';

const MAX_COMPARED_LENGTH = 1000;
const MAX_HEADERS = 20;

/** Quoted where a filter would take it for bytes, or for a number that other digits spell too. */
function textLiteral(text: string): string {
  return /^0x|^-?\d+\.\d+$/i.test(text) ? stringLiteral(text) : filterValue(text);
}

/** By what it decodes to, since each topic may have a schema id of its own for the same key. */
function literalOf(payload: Payload | null): string | undefined {
  if (!payload) return 'null';
  if (payload.bytes.length > MAX_COMPARED_LENGTH) return undefined;
  if (isBinary(payload)) return `0x${toHex(payload.bytes)}`;
  const text = lineOf(payload);
  if (text.length > MAX_COMPARED_LENGTH) return undefined;
  return textLiteral(text);
}

export function foundRecord(found: CarriedRecord): FoundRecord {
  const { carried, record, fate } = found;
  const { capture } = carried.frame;
  const { topic, partition } = carried.set;
  const literals: [string, string | undefined][] = [
    ['key', literalOf(capture.payloads.read(topic, record, 'key'))],
    ['value', literalOf(capture.payloads.read(topic, record, 'value'))],
    ['topic', filterValue(topic)],
    ['partition', String(partition)],
    ['offset', fate.logOffset ?? undefined],
  ];
  for (const { key, value } of record.headers.slice(0, MAX_HEADERS))
    literals.push([`header.${key}`, literalOf(value && readPayload(value, Infinity, {}))]);
  for (const [path, leaf] of pathsOf(capture, topic, record))
    if (String(leaf).length <= MAX_COMPARED_LENGTH)
      literals.push([
        path,
        typeof leaf === 'string' ? textLiteral(leaf) : leaf === null ? 'null' : filterValue(String(leaf)),
      ]);
  const terms = literals.flatMap(([name, literal]) => {
    const field = filterValue(name);
    const usable = literal !== undefined && name !== 'header.' && name.length <= MAX_COMPARED_LENGTH;
    return usable ? { field, filter: `${field} == ${literal}` } : [];
  });
  const client = capture.clientIdAt(carried.frame.row);
  if (client) terms.push({ field: 'client', filter: equals('client', client) });
  const keyFilter = (record.key && terms.find(({ field }) => field === 'key')?.filter) ?? null;
  return { ...listedRecord(found), terms, keyFilter };
}
