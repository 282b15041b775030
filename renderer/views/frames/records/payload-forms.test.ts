import fc from 'fast-check';
import { expect, test } from 'vitest';
import { toUtf8 } from '../../../../shared/bytes.ts';
import { formsOf, payloadDisplay, payloadText } from './payload-forms.ts';

test('JSON is indented as JSON.stringify would', () => {
  fc.assert(
    fc.property(fc.array(fc.jsonValue({ maxDepth: 3 })), (value) => {
      expect(payloadText(toUtf8(JSON.stringify(value)), 'json')).toBe(JSON.stringify(value, null, 2));
    }),
    { seed: 5 },
  );
});

test('an int64 in JSON keeps its digits, also after a schema id', () => {
  const bytes = Uint8Array.of(0, 0, 0, 0, 7, ...toUtf8('{"id":9007199254740993}'));
  expect(formsOf(bytes, false)[0]).toBe('json');
  expect(payloadText(bytes, 'json')).toBe('{\n  "id": 9007199254740993\n}');
});

test('binary data opens as hex, and a direction override in text is shown and not obeyed', () => {
  expect(formsOf(Uint8Array.of(255, 65), false)[0]).toBe('hex');
  expect(payloadDisplay(Uint8Array.of(255, 65), 'hex')).toMatch(/^0000 {2}ff 41 +\.A$/);
  expect(payloadDisplay(toUtf8('a\n\u202eb'), 'text')).toBe('a\n\\u{202e}b');
});
