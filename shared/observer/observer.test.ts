import { describe, expect, it } from 'vitest';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { request, response, sized } from '../../main/testing/messages.ts';
import { inChunksOf, runRelay, sentBy } from '../../main/testing/run-relay.ts';
import { decodeFrame } from '../capture/decode.ts';
import { labelNames } from '../capture/frame.ts';
import { MAX_DEFERRED_FRAMES, MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import { apiName } from '../protocol/schemas.ts';

const PASSWORD = 'heron-quartz-41c7';
const TOKEN = Buffer.from(`\0alice\0${PASSWORD}`);

const client = (...frames) => ['client', Buffer.concat(frames)];
const broker = (...frames) => ['broker', Buffer.concat(frames)];
const exchange = (api, version, id = 1) => [
  client(request(api, version, {}, id)),
  broker(response(api, version, {}, id)),
];
const handshake = (version, Mechanism = 'PLAIN', ErrorCode = 0) => [
  client(request('SaslHandshake', version, { Mechanism })),
  broker(response('SaslHandshake', version, { ErrorCode })),
];
const rawLogin = [...handshake(0), client(sized(TOKEN)), broker(sized(''))];

/** Checks what must hold for any traffic, whole and in small chunks, and lists the frames. */
function run(moves, chunk = 1) {
  const result = runRelay(moves);
  expect(result.relayed.client.equals(sentBy('client', moves))).toBe(true);
  expect(result.relayed.broker.equals(sentBy('broker', moves))).toBe(true);
  expect(searchable(runRelay(moves, { split: inChunksOf(chunk) })) === searchable(result)).toBe(true);
  expect(leakedSecrets(searchable(result.entries), [PASSWORD])).toEqual([]);
  const lines = result.frames.map((frame) =>
    [
      frame.direction === 'request' ? '>' : '<',
      apiName(frame.apiKey),
      ...labelNames(decodeFrame(frame).labels),
      frame.notes?.login ?? [],
    ]
      .flat()
      .join(' '),
  );
  return { ...result, lines };
}

describe('pairing', () => {
  it('pairs many requests in flight, even under one correlation id', () => {
    const apis = Array.from(
      { length: 3000 },
      (_, index) => ['Metadata', 'Heartbeat', 'ListGroups'][index % 3],
    );
    const { frames } = run(
      [
        client(...apis.map((api) => request(api, 1, {}, 7))),
        broker(...apis.map((api) => response(api, 1, {}, 7))),
      ],
      1000,
    );
    expect(frames.slice(3000).map(({ requestId, apiKey }) => [requestId, apiName(apiKey)])).toEqual(
      apis.map((api, index) => [index + 1, api]),
    );
  });

  it.each([0, 3, 9, 13])('expects no response to Produce v%i with acks=0', (version) => {
    const { lines, frames } = run([
      client(request('Produce', version, { TransactionalId: 'tx', Acks: 0 }, 1)),
      client(request('Produce', version, { TransactionalId: null, Acks: -1 }, 2)),
      broker(response('Produce', version, {}, 2)),
    ]);
    expect(lines).toEqual(['> Produce no-response-expected', '> Produce', '< Produce']);
    expect(frames[2].requestId).toBe(2);
  });

  it('understands a broker that answers acks=0 anyway', () => {
    const { frames } = run([
      client(request('Produce', 7, { Acks: 0 }, 1), request('Heartbeat', 0, {}, 2)),
      broker(response('Produce', 7, {}, 1), response('Heartbeat', 0, {}, 2)),
    ]);
    expect(frames.map(({ requestId }) => requestId)).toEqual([0, 0, 1, 2]);
  });

  it('reads the refusal of an ApiVersions that is newer than it knows in the form of v0', () => {
    const tooNew = request('ApiVersions', 4);
    tooNew.writeInt16BE(99, 6);
    const refusal = { ErrorCode: 35, ApiKeys: [{ ApiKey: 18, MinVersion: 0, MaxVersion: 4 }] };
    const { lines, frames } = run([client(tooNew), broker(response('ApiVersions', 0, refusal))]);
    expect(lines).toEqual(['> ApiVersions unknown-api', '< ApiVersions']);
    expect(decodeFrame(frames[1]).body).toEqual(refusal);
  });
});

describe('raw SASL', () => {
  it('ends with the login, so that ApiVersions may follow it', () => {
    expect(run([...rawLogin, ...exchange('ApiVersions', 3)]).lines.slice(2)).toEqual([
      '> SaslAuthenticate raw-sasl masked',
      '< SaslAuthenticate raw-sasl accepted',
      '> ApiVersions',
      '< ApiVersions',
    ]);
  });

  it('tells apart a token and a request that were sent without waiting for any answer', () => {
    const { lines } = run([
      client(
        request('SaslHandshake', 0, { Mechanism: 'PLAIN' }),
        sized(TOKEN),
        request('Metadata', 1, {}, 2),
      ),
      broker(response('SaslHandshake', 0), sized(''), response('Metadata', 1, {}, 2)),
    ]);
    expect(lines).toEqual(run([...rawLogin, ...exchange('Metadata', 1)]).lines);
  });

  it('never starts after a refused handshake, and a token sent anyway is masked', () => {
    expect(
      run([...handshake(0, 'PLAIN', 33), client(sized(TOKEN), request('Metadata', 0))]).lines.slice(1),
    ).toEqual(['< SaslHandshake refused', '> Unknown masked malformed', '> Metadata']);
  });

  it('recurs when a client logs in again', () => {
    expect(run([...rawLogin, ...exchange('Metadata', 1), ...rawLogin]).lines.slice(6)).toEqual([
      '> SaslHandshake reauth',
      '< SaslHandshake reauth',
      '> SaslAuthenticate raw-sasl reauth masked',
      '< SaslAuthenticate raw-sasl reauth accepted',
    ]);
  });

  it('masks every token of an unknown mechanism, and finds its end', () => {
    const tokens = [
      client(sized(PASSWORD)),
      broker(sized(`more ${PASSWORD}`)),
      client(sized(PASSWORD)),
      broker(sized('')),
    ];
    expect(run([...handshake(0, 'HOMEMADE'), ...tokens, ...exchange('Metadata', 1)]).lines.slice(2)).toEqual([
      '> SaslAuthenticate raw-sasl masked',
      '< SaslAuthenticate raw-sasl masked',
      '> SaslAuthenticate raw-sasl masked',
      '< SaslAuthenticate raw-sasl',
      '> Metadata',
      '< Metadata accepted',
    ]);
  });

  it('names a bare token after handshake v1, and a wrapped one after v0, for what each is', () => {
    expect(run([...handshake(1), client(sized(TOKEN))]).lines[2]).toBe('> SaslAuthenticate raw-sasl masked');
    const wrapped = client(request('SaslAuthenticate', 0, { AuthBytes: TOKEN }));
    expect(run([...handshake(0), wrapped]).lines[2]).toBe('> SaslAuthenticate masked');
  });
});

describe('re-authentication', () => {
  it('lets earlier responses arrive first, however large', () => {
    const Records = Buffer.alloc(2 * MAX_LOGIN_FRAME_BYTES);
    const [again, accepted] = handshake(1);
    const moves = [
      ...rawLogin,
      client(request('Fetch', 4, {}, 5)),
      again,
      broker(response('Fetch', 4, { Responses: [{ Partitions: [{ Records }] }] }, 5)),
      accepted,
      client(request('SaslAuthenticate', 2, { AuthBytes: TOKEN })),
      broker(response('SaslAuthenticate', 2)),
    ];
    expect(run(moves, 65536).lines.slice(6)).toEqual([
      '< Fetch',
      '< SaslHandshake reauth',
      '> SaslAuthenticate reauth masked',
      '< SaslAuthenticate reauth accepted',
    ]);
  });
});

describe('bad traffic', () => {
  it.each([
    ['ffffffff00', 'The frame declares the negative size -1; the rest is relayed unread'],
    [
      Buffer.from('GET / HTTP/1.1\r\n').toString('hex'),
      'This is HTTP, not Kafka; the rest is relayed unread',
    ],
    [
      '7fffffff7878787878787878',
      'The frame declares 2 GiB, past the limit of 128 MiB; the rest is relayed unread',
    ],
    ['00000000', 'The frame does not start with a Kafka request header'],
  ])('relays %s and says what is wrong', (hex, problem) => {
    expect(run([client(Buffer.from(hex, 'hex'))]).frames.map(({ notes }) => notes.problem)).toEqual([
      problem,
    ]);
  });

  it('names the field and the offset of damage', () => {
    const damaged = request('Metadata', 1, { Topics: [{ Name: 'orders' }] });
    damaged.writeInt16BE(600, 22);
    expect(decodeFrame(run([client(damaged)]).frames[0]).problem).toBe(
      'Topics[0].Name at byte 22 has length 600 but 6 bytes remain',
    );
  });

  it.each([0, 1])('keeps nothing of a token after handshake v%i that is cut at any byte', (version) => {
    const token = version === 0 ? sized(TOKEN) : request('SaslAuthenticate', 1, { AuthBytes: TOKEN });
    for (let length = 1; length < token.length; length++) {
      const { frames } = run([...handshake(version), client(token.subarray(0, length)), ['client', 'fin']]);
      expect(frames[2].notes.problem).toContain(`ended after ${length} of`);
      expect(frames[2].bytes.subarray(4).every((byte) => byte === 0x2a)).toBe(true);
    }
  });

  it('passes on the part of a held response that came before a close', () => {
    const { lines } = run([
      client(request('Metadata', 1)),
      broker(response('Metadata', 1).subarray(0, 11)),
      ['broker', 'reset'],
    ]);
    expect(lines).toEqual(['> Metadata', '< Metadata malformed not-kept']);
  });

  it('masks a SCRAM signature that a damaged API key has made part of another response', () => {
    const signature = '6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=';
    const { frames } = run([
      ...handshake(1, 'SCRAM-SHA-256'),
      client(request('DescribeClientQuotas', 0)),
      broker(response('DescribeClientQuotas', 0, { ErrorMessage: `v=${signature}` })),
    ]);
    expect(leakedSecrets(searchable(frames), [signature])).toEqual([]);
  });

  it('masks a PLAIN token that a damaged API key has made a well-formed request', () => {
    const leave = request('SaslAuthenticate', 1, { AuthBytes: TOKEN });
    leave.writeInt16BE(13, 4);
    expect(run([...handshake(1), client(leave)]).lines[2]).toBe('> LeaveGroup masked malformed');
  });

  it('masks a token that a damaged header has made the client id', () => {
    const header = Buffer.from([0, 2, 0x7f, 0xff, 0, 0, 0, 1, 0, TOKEN.length]);
    expect(run([...handshake(1), client(sized(Buffer.concat([header, TOKEN])))]).lines[2]).toContain(
      'masked',
    );
  });

  it('keeps the body of an unknown API only on a connection that has no login', () => {
    const unknown = request('SaslAuthenticate', 1, { AuthBytes: TOKEN });
    unknown.writeInt16BE(9000, 4);
    expect(run([client(unknown)]).lines).toEqual(['> Api9000 masked unknown-api']);
    const harmless = Buffer.concat([unknown.subarray(0, -TOKEN.length), Buffer.alloc(TOKEN.length)]);
    expect(run([...rawLogin, client(unknown)]).lines.at(-1)).toBe('> Api9000 masked unknown-api');
    expect(run([...exchange('Metadata', 1), client(harmless)]).lines.at(-1)).toBe('> Api9000 unknown-api');
  });
});

describe('limits', () => {
  it('lists a login frame past 1 MiB by its size, and reads on behind it', () => {
    const huge = request('SaslAuthenticate', 1, {
      AuthBytes: Buffer.concat([TOKEN, Buffer.alloc(MAX_LOGIN_FRAME_BYTES)]),
    });
    const { frames, lines } = run(
      [...handshake(1), client(huge), broker(response('SaslAuthenticate', 1, { ErrorCode: 58 }))],
      999,
    );
    expect(lines.slice(2)).toEqual(['> SaslAuthenticate not-kept', '< SaslAuthenticate refused']);
    expect(frames[2]).toMatchObject({
      size: huge.length,
      notes: { problem: 'The frame declares 1 MiB, past the limit of 1 MiB; it was relayed but not kept' },
    });
  });

  it('masks what a client piles up behind a handshake that is never answered', () => {
    const tokens = Array.from({ length: 3 * MAX_DEFERRED_FRAMES }, () => sized(TOKEN));
    const { lines } = run([handshake(0)[0], client(...tokens)], 50);
    expect(lines.slice(1)).toEqual(tokens.map(() => '> Unknown masked malformed'));
  });
});
