// The messages that a registry knows by itself, so that no schema lists them among its references.
import type { Json } from '../payloads/payload.ts';
import type { ProtoField, ProtoMessage, ProtoScope } from './protobuf-file.ts';
import { dateTimeOf, decimalOf, scaled } from './scalars.ts';

type Fields = Record<string, Json>;

/** Each field is written `TYPE NAME`, and they are numbered from 1. */
function message(
  name: string,
  fields: string[],
  traits: Partial<ProtoField> = { implicit: true },
): ProtoMessage {
  const declared = fields.map((field, at) => {
    const [type = '', name = ''] = field.split(' ');
    return { name, number: at + 1, type, ...traits };
  });
  return { name, fields: declared, messages: [], enums: [] };
}

const WRAPPERS = ['Double', 'Float', 'Int64', 'UInt64', 'Int32', 'UInt32', 'Bool', 'String', 'Bytes'];
const KINDS = [
  'int32 null',
  'double number',
  'string string',
  'bool bool',
  'Struct struct',
  'ListValue list',
];

export const WELL_KNOWN_FILES: ProtoScope[] = Object.entries({
  'google.protobuf': [
    message('Timestamp', ['int64 seconds', 'int32 nanos']),
    message('Duration', ['int64 seconds', 'int32 nanos']),
    message('Any', ['string type_url', 'bytes value']),
    message('Empty', []),
    message('FieldMask', ['string paths'], { repeated: true }),
    message('Struct', ['Value fields'], { keyType: 'string' }),
    message('Value', KINDS, { oneof: 'kind' }),
    message('ListValue', ['Value values'], { repeated: true }),
    ...WRAPPERS.map((type) => message(`${type}Value`, [`${type.toLowerCase()} value`])),
  ],
  'google.type': [
    message('Date', ['int32 year', 'int32 month', 'int32 day']),
    message('TimeOfDay', ['int32 hours', 'int32 minutes', 'int32 seconds', 'int32 nanos']),
    message('Money', ['string currency_code', 'int64 units', 'int32 nanos']),
    message('LatLng', ['double latitude', 'double longitude']),
  ],
  'confluent.type': [message('Decimal', ['bytes value', 'uint32 precision', 'int32 scale'])],
}).map(([name, messages]) => ({ name, messages, enums: [] }));

function nanosOf({ seconds, nanos }: Fields): bigint {
  return BigInt(String(seconds)) * 1_000_000_000n + BigInt(String(nanos));
}

/** To none, three, six or nine digits, as Protobuf's own JSON has them. */
function trimmed(seconds: string): string {
  return seconds.replace(/\.0{9}$|(?<=\.(?:\d{3})+)(?:000)+$/, '');
}

/** The JSON that stands for a well-known message, where that is not its fields. `last` is its last bytes field. */
export function wellKnownJson(name: string, fields: Fields, last: Uint8Array): Json | undefined {
  if (name === 'confluent.type.Decimal') return decimalOf(last, Number(fields.scale));
  if (!name.startsWith('google.protobuf.')) return undefined;
  const short = name.slice('google.protobuf.'.length);
  if (short === 'Timestamp') {
    const time = dateTimeOf(nanosOf(fields), 9);
    return time && `${trimmed(time)}Z`;
  }
  if (short === 'Duration') return `${trimmed(scaled(nanosOf(fields), 9))}s`;
  if (short === 'FieldMask') return String(fields.paths);
  if (short === 'Any' || short === 'Empty') return undefined;
  return 'null' in fields ? null : (Object.values(fields)[0] ?? null);
}
