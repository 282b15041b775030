import { describe, expect, it } from 'vitest';
import { newSecretIds } from '../../main/capture/secret-ids.ts';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { request, response, sized } from '../../main/testing/messages.ts';
import { MemoryRecorder } from '../../main/testing/recordings.ts';
import { inChunksOf } from '../../main/testing/run-relay.ts';
import { API } from '../protocol/api-keys.ts';
import { PASS } from './frame-hook.ts';
import { Relay } from './relay.ts';

const hex = (...frames) => Buffer.concat(frames).toString('hex');
const replaceWith = (bytes, path = 'Field') => ({
  kind: 'replace',
  bytes,
  labels: 0,
  changes: [{ path, from: 1, to: 2, reason: 'test' }],
});

function start(frameHooks, chunkSize = 1000) {
  const recorder = new MemoryRecorder();
  const forwarded = { client: [], broker: [] };
  const closes = [];
  const relay = new Relay({
    connection: 1,
    recorder,
    identify: newSecretIds(),
    frameHooks,
    sockets: {
      forward: (from, bytes) => forwarded[from].push(bytes),
      isWriting: () => true,
      forwardClose: (from, how) => closes.push(`${from} ${how}`),
      pause: (from, until) => until(() => relay.resume(from)),
      closeBoth(how, reason) {
        closes.push(`both ${how}`);
        relay.finish(0, reason, how);
      },
    },
  });
  const send = (from, ...frames) => {
    for (const chunk of inChunksOf(chunkSize)(Buffer.concat(frames)))
      if (closes.length === 0) relay.receive(from, chunk, 0);
  };
  return { relay, recorder, closes, send, forwardedFrom: (from) => hex(...forwarded[from]) };
}

describe.each([
  ['request', 'client', request, 1],
  ['request', 'client', request, 1000],
  ['response', 'broker', response, 1],
  ['response', 'broker', response, 1000],
])('a frame hook on a %s from the %s (case %#)', (direction, from, build, chunkSize) => {
  const [first, wanted, last] = [1, 2, 3].map((id) => build('Heartbeat', 0, {}, id));
  const [other, another] = ['a', 'bb'].map((GroupId) =>
    build('Heartbeat', 0, { GroupId, ErrorCode: GroupId.length }, 2),
  );

  function hooked(...handlers) {
    const wants = ({ correlationId }) => correlationId === 2;
    const rig = start(
      handlers.map((handle) => ({ direction, wants, handle })),
      chunkSize,
    );
    if (from === 'broker') rig.send('client', ...[1, 2, 3].map((id) => request('Heartbeat', 0, {}, id)));
    return {
      ...rig,
      send: (...frames) => rig.send(from, ...frames),
      forwarded: () => rig.forwardedFrom(from),
      recorded: () => rig.recorder.frames.filter((frame) => frame.direction === direction),
    };
  }

  it('streams a frame that it does not want, and holds one that it wants', () => {
    const { send, forwarded } = hooked(() => PASS);
    send(first.subarray(0, -1));
    expect(forwarded()).toBe(hex(first.subarray(0, -1)));
    send(first.subarray(-1), wanted.subarray(0, -1));
    expect(forwarded()).toBe(hex(first));
  });

  it('passes a frame, having seen it whole and no other', () => {
    const seen = [];
    const { send, forwarded } = hooked((frame, { apiKey }) => {
      seen.push([hex(frame), apiKey]);
      return PASS;
    });
    send(first, wanted, last);
    expect(seen).toEqual([[hex(wanted), 12]]);
    expect(forwarded()).toBe(hex(first, wanted, last));
  });

  it('replaces a frame for the next frame hook and the peer, and both forms are recorded', () => {
    const { send, forwarded, recorded } = hooked(
      () => replaceWith(other, 'One'),
      (frame) => (hex(frame) === hex(other) ? replaceWith(another, 'Two') : PASS),
    );
    send(first, wanted, last);
    expect(forwarded()).toBe(hex(first, another, last));
    const { bytes, forwarded: sent, notes } = recorded()[1];
    expect([hex(bytes), hex(sent)]).toEqual([hex(wanted), hex(another)]);
    expect(notes.changes.map(({ path }) => path)).toEqual(['One', 'Two']);
  });

  it('makes a frame wait, with the frames and the close behind it', () => {
    const waits = [];
    const { relay, send, forwarded, recorded, closes } = hooked(() =>
      waits.length > 0 ? PASS : { kind: 'wait', until: (resume) => waits.push(resume) },
    );
    send(first, wanted, last);
    relay.close(from, 'fin', 0);
    expect([forwarded(), closes]).toEqual([hex(first), []]);
    waits[0]();
    expect([forwarded(), closes]).toEqual([hex(first, wanted, last), [`${from} fin`]]);
    expect(recorded().map(({ correlationId }) => correlationId)).toEqual([1, 2, 3]);
  });

  it('drops a frame, which is still recorded', () => {
    const { send, forwarded, recorded } = hooked(() => ({ kind: 'drop' }));
    send(first, wanted, last);
    expect(forwarded()).toBe(hex(first, last));
    expect(recorded()).toHaveLength(3);
  });

  it('closes the connection after the frames before it', () => {
    const { send, forwarded, closes, recorder } = hooked(() => ({
      kind: 'close',
      how: 'reset',
      reason: 'asked',
    }));
    send(first, wanted, last);
    expect([forwarded(), closes]).toEqual([hex(first), ['both reset']]);
    expect(recorder.events).toMatchObject([{ type: 'close', by: 'kaftap', how: 'reset', reason: 'asked' }]);
  });
});

describe('a login', () => {
  const PASSWORD = 'heron-quartz-41c7';
  const token = (user) => Buffer.from(`\0${user}\0${PASSWORD}`);
  const notHandshake = ({ apiKey }) => apiKey !== API.SaslHandshake;
  function afterHandshake(version, handle) {
    const rig = start([{ direction: 'request', wants: notHandshake, handle }]);
    rig.send('client', request('SaslHandshake', version, { Mechanism: 'PLAIN' }));
    rig.send('broker', response('SaslHandshake', version));
    return rig;
  }

  it('leaves no secret in the capture when a frame hook moves it', () => {
    const [sent, moved] = ['al', 'a-much-longer-name-than-that'].map((user) =>
      request('SaslAuthenticate', 1, { AuthBytes: token(user) }),
    );
    const { send, forwardedFrom, recorder } = afterHandshake(1, () => replaceWith(moved));
    send('client', sent);
    expect(forwardedFrom('client')).toContain(hex(moved));
    expect(leakedSecrets(searchable(recorder.entries), [PASSWORD])).toEqual([]);
  });

  it('offers no raw token to a frame hook', () => {
    const { send, forwardedFrom } = afterHandshake(0, () => ({ kind: 'drop' }));
    send('client', sized(token('alice')));
    expect(forwardedFrom('client')).toContain(hex(token('alice')));
  });
});
