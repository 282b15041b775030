import { describe, expect, it } from 'vitest';
import { newSecretIds } from '../../main/capture/secret-ids.ts';
import { leakedSecrets, searchable } from '../../main/testing/leaks.ts';
import { request, response, sized } from '../../main/testing/messages.ts';
import { loadRecording } from '../../main/testing/recordings.ts';
import { movesOf, runRelay } from '../../main/testing/run-relay.ts';
import { MAX_DISTINCT_SECRETS } from '../limits.ts';

const SECRET = 'heron-quartz-41c7';

function movesFor(Mechanism, tokens, version) {
  const wrap = (token, index) =>
    version === 0
      ? sized(token)
      : (index % 2 ? response : request)('SaslAuthenticate', 2, { AuthBytes: Buffer.from(token) });
  return [
    ['client', request('SaslHandshake', version, { Mechanism })],
    ['broker', response('SaslHandshake', version)],
    ...tokens.map((token, index) => [index % 2 ? 'broker' : 'client', wrap(token, index)]),
  ];
}

/** The facts of each token, client first, which must be the same in both framings and hold no secret. */
function facts(mechanism, tokens, secrets = [SECRET]) {
  const [raw, wrapped] = [0, 1].map((version) => {
    const { frames } = runRelay(movesFor(mechanism, tokens, version));
    expect(leakedSecrets(searchable(frames), secrets)).toEqual([]);
    return frames.slice(2).map(({ notes }) => ({ ...notes.sasl, login: notes.login }));
  });
  expect(raw).toEqual(wrapped);
  return raw;
}

function recorded(name) {
  return runRelay(movesOf(loadRecording(name))).frames.flatMap(({ notes }) => notes?.sasl ?? []);
}

describe('PLAIN', () => {
  it('shows who logs in, and as whom', () => {
    expect(facts('PLAIN', [`admin\0zoë\0${SECRET}`, ''])).toMatchObject([
      { step: 'credentials', user: 'zoë', authorizationId: 'admin', secretLength: 17, flaws: undefined },
      { login: 'accepted' },
    ]);
  });

  it.each([
    [`${SECRET}\r\n`, 'trailing-newline'],
    [`${SECRET} `, 'trailing-space'],
    [` ${SECRET}`, 'leading-space'],
    [`"${SECRET}"`, 'quoted'],
    // biome-ignore lint/suspicious/noTemplateCurlyInString: this is the mistake under test
    ['${KAFKA_PASSWORD}', 'unexpanded-variable'],
    ['', 'empty'],
  ])('notes that the password %j is %s', (password, kind) => {
    expect(facts('PLAIN', [`\0alice\0${password}`])[0].flaws).toEqual([{ field: 'password', kind }]);
  });

  it.each([SECRET, `alice\0${SECRET}`, `\0alice\0${SECRET}\0`])(
    'masks all of %j, which does not parse',
    (token) => {
      expect(facts('PLAIN', [token])[0].step).toBe('unreadable');
    },
  );

  it('masks a connection string that was given as the user name', () => {
    const [{ flaws }] = facts('PLAIN', [`\0Endpoint=sb://hub/;SharedAccessKey=${SECRET}\0$ConnectionString`]);
    expect(flaws).toEqual([{ field: 'user', kind: 'holds-secret' }]);
  });

  it('masks the password where a refusal quotes it', () => {
    const refusal = response('SaslAuthenticate', 2, {
      ErrorCode: 58,
      ErrorMessage: `Bad password ${SECRET}.`,
    });
    const { frames } = runRelay([...movesFor('PLAIN', [`\0alice\0${SECRET}\n`], 1), ['broker', refusal]]);
    expect(Buffer.from(frames[3].bytes).toString()).toContain('Bad password *****************.');
  });
});

describe('secret ids', () => {
  it('are equal exactly when passwords are', () => {
    const moves = ['one', 'two', 'one'].flatMap((password) =>
      movesFor('PLAIN', [`\0alice\0${password}`, ''], 1),
    );
    expect(runRelay(moves).frames.flatMap(({ notes }) => notes?.sasl?.secretId ?? [])).toEqual([1, 2, 1]);
  });

  it('are unknown for new secrets past the limit', () => {
    const identify = newSecretIds();
    for (let index = 1; index <= MAX_DISTINCT_SECRETS; index++) identify(Buffer.from(String(index)));
    expect([identify(Buffer.from('new')), identify(Buffer.from('7'))]).toEqual([undefined, 7]);
  }, 60_000);
});

describe('SCRAM', () => {
  // The example of RFC 7677.
  const nonce = 'rOprNGfwEbeRWgbNEkqO%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0';
  const proof = 'dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=';
  const signature = '6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=';
  const messages = [
    'n,,n=user,r=rOprNGfwEbeRWgbNEkqO',
    `r=${nonce},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096`,
    `c=biws,r=${nonce},p=${proof}`,
    `v=${signature}`,
  ];

  it('shows all but the proof and the signature, and cannot compare passwords', () => {
    const read = facts('SCRAM-SHA-256', messages, [proof, signature]);
    expect(read).toMatchObject([
      { step: 'client-first', user: 'user', nonce: 'rOprNGfwEbeRWgbNEkqO' },
      { step: 'server-first', nonce, salt: 'W22ZaJ0SNY7soEsUEjb6gQ==', iterations: 4096 },
      { step: 'client-final', channelBinding: 'biws', nonceCheck: 'matches', secretLength: 32 },
      { step: 'server-final', login: 'accepted' },
    ]);
    expect(read.flatMap(({ secretId }) => secretId ?? [])).toEqual([]);
  });

  it('masks a proof in an error message, and no other text that has an equals sign', () => {
    const text = (secret) => `Refused from ip=192.168.10.20, env=production-eu: c=biws,r=other,p=${secret}`;
    const refusal = response('SaslAuthenticate', 2, { ErrorCode: 58, ErrorMessage: text(proof) });
    const { frames } = runRelay([...movesFor('SCRAM-SHA-256', messages.slice(0, 1), 1), ['broker', refusal]]);
    expect(Buffer.from(frames[3].bytes).toString()).toContain(text('*'.repeat(proof.length)));
  });

  it('masks a connection string that was given as the user name', () => {
    const token = `n,,n=Endpoint=sb://hub/;SharedAccessKey=${SECRET},r=abc`;
    expect(facts('SCRAM-SHA-256', [token])[0].step).toBe('unreadable');
  });

  it('unescapes a name', () => {
    expect(facts('SCRAM-SHA-512', ['n,,n=CN=3Dapp=2CO=3Dx,r=abc'])[0]).toMatchObject({
      user: 'CN=app,O=x',
      flaws: undefined,
    });
  });

  it.each([messages[2], `${messages[0]},p=${proof}`, `${messages[0]}\0\0\0\x6a${messages[2]}`])(
    'masks the proof in %j, out of turn',
    (token) => {
      expect(facts('SCRAM-SHA-256', [token], [proof])[0].step).toBe('unreadable');
    },
  );

  it('shows the id of a delegation token, and a doubled nonce', () => {
    expect(recorded('java-delegation-token-ok')[0].tokenId).toBe('V9MSIiEXrM6DNmkz2IkK8Q');
    expect(recorded('kcat-scram-256-nonce-doubled')[2].nonceCheck).toBe('doubled');
  });
});

describe('OAUTHBEARER', () => {
  const part = (value) => Buffer.from(JSON.stringify(value)).toString('base64url');
  const jwt = (claims) => `${part({ alg: 'RS256', kid: 'k1' })}.${part(claims)}.${SECRET}`;
  const message = (token, ...extensions) =>
    ['n,,', `auth=Bearer ${token}`, ...extensions, '', ''].join('\x01');

  it('shows the header, the claims and the extensions', () => {
    const claims = { sub: 'orders', aud: ['kafka'], exp: 1727744400 };
    expect(facts('OAUTHBEARER', [message(jwt(claims), 'logicalCluster=lkc-1'), ''])).toMatchObject([
      {
        tokenFormat: 'jwt',
        jwtHeader: { alg: 'RS256', kid: 'k1' },
        claims,
        user: 'orders',
        extensions: { logicalCluster: 'lkc-1' },
        secretId: 1,
      },
      { login: 'accepted' },
    ]);
  });

  it('masks claims and extensions that hold secrets of their own', () => {
    const [read] = facts('OAUTHBEARER', [message(jwt({ refresh_token: SECRET }), `clientSecret=${SECRET}`)]);
    expect(read).toMatchObject({
      claims: { refresh_token: '(masked)' },
      extensions: { clientSecret: '(masked)' },
    });
  });

  it('masks a claim that names a secret, whatever its shape', () => {
    const claims = { credentials: { db: SECRET }, passwords: [SECRET], password_expired: false };
    expect(facts('OAUTHBEARER', [message(jwt(claims))])[0].claims).toEqual({
      credentials: '(masked)',
      passwords: '(masked)',
      password_expired: false,
    });
  });

  it('masks a JWT in place of the authorization id, even one with certificates in its header', () => {
    const misplaced = `${part({ alg: 'RS256', x5c: ['A'.repeat(2000)] })}.${part({ sub: 'a' })}.${SECRET}`;
    const token = `n,a=${misplaced},\x01auth=Bearer other\x01\x01`;
    expect(facts('OAUTHBEARER', [token])[0].step).toBe('unreadable');
  });

  it('reads a refusal, and takes a fresh token in place of its acknowledgement', () => {
    expect(
      facts('OAUTHBEARER', [
        message(SECRET),
        `{"status":"invalid_token","detail":"${SECRET}"}`,
        message('fresh'),
        '',
      ]),
    ).toMatchObject([
      { tokenFormat: 'opaque', secretId: 1 },
      { step: 'refusal', reply: { status: 'invalid_token' }, login: 'refused' },
      { step: 'bearer-token', secretId: 2 },
      { login: 'accepted' },
    ]);
  });

  it.each([
    [message(`Bearer ${SECRET}`), { field: 'token', kind: 'doubled-bearer' }],
    [message(`${SECRET}\n`), { field: 'token', kind: 'trailing-newline' }],
    [`n,,\x01auth=${SECRET}\x01\x01`, { field: 'token', kind: 'no-bearer' }],
    [message(SECRET, 'logical_cluster=1'), { field: 'extension', kind: 'bad-extension-key' }],
  ])('notes the flaw in %j', (token, flaw) => {
    expect(facts('OAUTHBEARER', [token])[0].flaws).toEqual([flaw]);
  });

  it('reads the presigned URL of MSK IAM', () => {
    expect(recorded('aiokafka-oauth-raw-msk-token-refusal-ignored')[0]).toMatchObject({
      tokenFormat: 'msk-iam',
      host: 'kafka.us-east-2.amazonaws.com',
      action: 'kafka-cluster:Connect',
      region: 'us-east-2',
      expiresInSeconds: 900,
    });
  });
});

it('AWS_MSK_IAM shows what was signed, but no signature, session token or key id', () => {
  const signed = {
    version: '2020_10_22',
    host: 'b-1.demo.kafka.eu-west-1.amazonaws.com',
    action: 'kafka-cluster:Connect',
    'x-amz-algorithm': 'AWS4-HMAC-SHA256',
    'x-amz-credential': 'EXAMPLEKEYIDWXYZ/20260105/eu-west-1/kafka-cluster/aws4_request',
    'x-amz-date': '20260105T100000Z',
    'x-amz-security-token': `session-${SECRET}`,
    'x-amz-expires': '900',
    'x-amz-signature': SECRET,
  };
  const tokens = [JSON.stringify(signed), '{"version":"2020_10_22","request-id":"r-1"}'];
  expect(facts('AWS_MSK_IAM', tokens, [SECRET, 'EXAMPLEKEYID'])).toMatchObject([
    {
      host: signed.host,
      region: 'eu-west-1',
      signedAt: '2026-01-05T10:00:00Z',
      expiresInSeconds: 900,
      accessKeyEnding: 'WXYZ',
      temporaryCredentials: true,
    },
    { reply: { 'request-id': 'r-1' }, login: 'accepted' },
  ]);
});

it.each([
  ['java-gssapi-raw-ok', false, ['ticket', 'layer-offer', 'layer-choice']],
  [
    'kcat-gssapi-no-handshake-ok',
    true,
    ['ticket', 'ticket-reply', 'continue', 'layer-offer', 'layer-choice'],
  ],
  ['kcat-gssapi-ok', true, ['ticket', 'ticket-reply', 'continue', 'layer-offer', 'layer-choice', 'accepted']],
])('GSSAPI shows the service and the steps of %s', (name, mutual, steps) => {
  const read = recorded(name);
  expect(read[0]).toMatchObject({
    mechanism: 'GSSAPI',
    realm: 'EXAMPLE.ORG',
    service: 'kafka',
    host: 'localhost',
    mutual,
  });
  expect(read.map(({ step }) => step)).toEqual(steps);
});

it('does not give away, as a bad length, the start of a token that lacks its own', () => {
  const header = request('SaslAuthenticate', 1).subarray(4, -4);
  const moves = [
    ...movesFor('PLAIN', [], 1),
    ['client', sized(Buffer.concat([header, Buffer.from(SECRET)]))],
  ];
  expect(runRelay(moves).frames.at(-1).notes.problem).toBe('AuthBytes at byte 18 cannot be read');
});
