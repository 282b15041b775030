import { expect, it } from 'vitest';
import { layoutNamed } from '../../main/testing/messages.ts';
import { readMessage } from '../protocol/reader.ts';
import { writeMessage } from '../protocol/writer.ts';
import { tailLayout, writePadded } from './same-length.ts';

it.each([
  ['Fetch', 17],
  ['ShareFetch', 1],
])('pads the tail of a %s by any number of bytes but one', (api, version) => {
  const layout = tailLayout(layoutNamed(api, version, 'response'));
  const NodeEndpoints = [{ NodeId: 2, Host: 'h', Port: 1, Rack: null }];
  const message = { header: {}, body: { NodeEndpoints } };
  const { length } = writeMessage(message, layout);
  for (const more of [...Array(300).keys(), 16_385, 16_386, 16_387, 16_388].filter((count) => count !== 1)) {
    const padded = writePadded(message, layout, length + more);
    expect(padded).toHaveLength(length + more);
    expect(readMessage(padded, layout)).toMatchObject({ body: { NodeEndpoints }, trailing: { length: 0 } });
  }
  expect([-1, 1].map((more) => writePadded(message, layout, length + more))).toEqual([undefined, undefined]);
});
