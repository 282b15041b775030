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
};
