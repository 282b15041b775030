import { fromUtf8 } from '../bytes.ts';
import type { PayloadFormat } from './payload.ts';

export const text: PayloadFormat = {
  title: 'Text',
  suits: (payload) => (payload.text === undefined ? 'possible' : 'fits'),
  line: (payload) => payload.text ?? fromUtf8(payload.content),
  text: ({ content }) => fromUtf8(content),
};
