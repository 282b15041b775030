import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { PayloadDecoder } from '../../shared/payloads/decoder.ts';
import { previewOfPayload } from '../../shared/payloads/formats.ts';
import { CaptureSchemas } from './capture-schemas.ts';
import { localTypes } from './local-files.ts';

function reader(files: Record<string, string>, format?: string) {
  const payloads = new PayloadDecoder(new CaptureSchemas(() => {}));
  const types = localTypes(Object.entries(files).map(([name, text]) => ({ name, text })));
  payloads.configure(format ? [{ topic: 't', part: 'value', format }] : [], types);
  return (hex: string) =>
    payloads.read('t', { key: null, value: Buffer.from(hex, 'hex'), headers: [] }, 'value');
}

const record = (name: string, type: unknown) =>
  JSON.stringify({ type: 'record', name, fields: [{ name: 'a', type }] });

test.for([
  [undefined, '000001a0c4506c00', '1790000000000'],
  [undefined, '089601', '[Protobuf? {"1":150}] 0x089601'],
  [undefined, '0000000007', '0x0000000007'],
  ['int', 'fffffffe', '-2'],
  ['int', 'ff', '0xff'],
  ['long', '8000000000000000', '-9223372036854775808'],
  ['double', '3ff8000000000000', '1.5'],
  ['uuid', '123e4567e89b12d3a456426614174000', '123e4567-e89b-12d3-a456-426614174000'],
  ['hex', '6869', '0x6869'],
  ['hex', '000001a0c4506c00', '0x000001a0c4506c00'],
  ['text', '0068', '\\x00h'],
  ['protobuf', '10010801', '{"1":1,"2":1}'],
] as const)('as %s, %s is %s', ([format, hex, line]) => {
  expect(previewOfPayload(reader({}, format)(hex), 100)).toBe(line);
});

test('of two local types that fit, none is taken until the user chooses', () => {
  const files = { 'a.avsc': record('A', 'int'), 'b.avsc': record('B', 'long') };
  expect(reader(files)('02')).toMatchObject({
    decoded: undefined,
    problem: expect.stringContaining('fits A'),
  });
  expect(reader(files, 'B')('02')?.decoded?.json).toEqual({ a: '1' });
});

test.for([
  [
    'nulls without end',
    record('A', { type: 'array', items: 'null' }),
    'feffffffffffff0f00',
    'far more than its size',
  ],
  ['a record inside itself', record('A', 'A'), '00', 'nested more than'],
  ['a length past the end', record('A', 'string'), 'feffffff0f', 'ends too soon'],
])('refuses %s', ([, schema = '', hex = '', reason]) => {
  expect(reader({ 'a.avsc': schema }, 'A')(hex)?.problem).toContain(reason);
});

test('names in a schema are data', () => {
  const fields = ['__proto__', '"];throw 1;//'].map((name) => ({ name, type: 'int' }));
  const read = reader({ 'a.avsc': JSON.stringify({ type: 'record', name: 'A', fields }) });
  expect(JSON.stringify(read('0204')?.decoded?.json)).toBe('{"__proto__":1,"\\"];throw 1;//":2}');
});

test('Protobuf: groups, Any, a registry-style map, a type that is missing and an unknown field', () => {
  const schema = `syntax = "proto2"; import "google/protobuf/any.proto";
    message A {
      optional group Part = 1 { optional int32 n = 1; }
      optional google.protobuf.Any any = 2;
      repeated MEntry m = 3;
      optional other.Missing missing = 4;
      message MEntry { option map_entry = true; optional string key = 1; optional int32 value = 2; }
    }
    message B { optional bool ok = 1; }`;
  const hex = ['0b08050c', '12080a022f4212020801', '1a030a016b', '22020807', '2809'].join('');
  expect(reader({ 'a.proto': schema }, 'A')(hex)?.decoded?.json).toEqual({
    part: { n: 5 },
    any: { type_url: '/B', value: { ok: true } },
    m: { k: 0 },
    missing: { 1: 7 },
    5: 9,
  });
});

test.for([
  ['a.avsc', '{', 'in a.avsc, it is not JSON'],
  ['a.avsc', record('A', 'Gone'), 'the type Gone is not defined'],
  ['a.avsc', `${'['.repeat(500)}${']'.repeat(500)}`, 'nested more than'],
  ['a.proto', 'message A { int32 }', 'in a.proto, illegal'],
  ['a.txt', '', 'neither .avsc nor .proto'],
])('refuses a bad %s', ([name = '', text = '', reason]) => {
  expect(() => localTypes([{ name, text }])).toThrow(reason);
});

test('no bytes make a decoder throw', () => {
  const names = ['invoice.avsc', 'money.avsc', 'shop.proto', 'money.proto'];
  const files = Object.fromEntries(
    names.map((name) => [name, readFileSync(`e2e/lab/registry/${name}`, 'utf8')]),
  );
  const readers = [undefined, 'billing.Invoice', 'shop.Order', 'protobuf'].map((format) =>
    reader(files, format),
  );
  const byte = fc.oneof(
    fc.nat(4),
    fc.nat(255),
    fc.nat(16).map((field) => (field << 3) | 2),
  );
  fc.assert(
    fc.property(fc.array(byte, { maxLength: 24 }), (bytes) => {
      const hex = Buffer.from(bytes).toString('hex');
      for (const read of readers) expect(Buffer.from(read(hex)?.bytes ?? []).toString('hex')).toBe(hex);
    }),
    { seed: 18, numRuns: 500 },
  );
});
