import { MAX_SHOWN_VALUE_BYTES } from '../limits.ts';
import type { Json, PayloadFormat } from './payload.ts';

function textOf(json: Json = null, indent?: number): string {
  return typeof json === 'string' ? json : JSON.stringify(json, null, indent);
}

/** What a schema, or the user's choice for the topic, makes of the bytes. */
export const decoded: PayloadFormat = {
  title: 'Decoded',
  suits: (payload) => (payload.decoded ? 'fits' : 'no'),
  line: (payload) => textOf(payload.decoded?.json),
  text: (payload) => textOf(payload.decoded?.json, 2),
  display(payload) {
    const text = decoded.text(payload);
    return text.length > MAX_SHOWN_VALUE_BYTES ? `${text.slice(0, MAX_SHOWN_VALUE_BYTES)}…` : text;
  },
};
