import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { decodeFrame } from '../../shared/capture/decode.ts';
import { findingsOf, openCapture, testFolder } from '../testing/captures.ts';
import { searchable } from '../testing/leaks.ts';
import { request, response, sized } from '../testing/messages.ts';
import { replay, writeCapture } from '../testing/recordings.ts';
import { saveLog } from './save.ts';
import { ScratchCapture } from './scratch-capture.ts';

const PASSWORD = 'heron-quartz-41c7';
const STOCK = 'Authentication failed: Invalid username or password';

const stepsOf = (moves, refused) => ({
  steps: [
    ...moves.map((bytes, at) => ({ ms: at, from: at % 2 ? 'broker' : 'client', hex: bytes.toString('hex') })),
    { ms: 9, from: refused ? 'broker' : 'client', close: 'fin' },
  ],
});
const handshake = (Mechanism, version = 1) => [
  request('SaslHandshake', version, { Mechanism }),
  response('SaslHandshake', version, { Mechanisms: [Mechanism] }),
];
const wrapped = (mechanism, token, answer) =>
  stepsOf(
    [
      ...handshake(mechanism),
      request('SaslAuthenticate', 2, { AuthBytes: Buffer.from(token) }, 2),
      response('SaslAuthenticate', 2, answer, 2),
    ],
    answer.ErrorCode,
  );
const refusal = (ErrorMessage = STOCK) => ({ ErrorCode: 58, ErrorMessage });
const accepted = (user, password) => wrapped('PLAIN', `\0${user}\0${password}`, {});
const refused = (user, password, message?) => wrapped('PLAIN', `\0${user}\0${password}`, refusal(message));
const scram = (name, answer, gs2 = '') => wrapped('SCRAM-SHA-256', `n,${gs2},n=${name},r=abc`, answer);
const SALT = { AuthBytes: Buffer.from('r=abcdef,s=c2FsdA==,i=4096') };
const GOOD = accepted('orders', PASSWORD);

async function recorded(...logins) {
  const path = join(testFolder(), 'logins.kaftap');
  await writeCapture(path, logins);
  const capture = await openCapture(path);
  return {
    capture,
    file: readFileSync(path, 'latin1'),
    users: [...capture.connections.values()].map(({ user }) => user),
    rules: findingsOf(capture).map(({ rule }) => rule),
  };
}

describe.each([
  ['PLAIN', refused(PASSWORD, 'orders')],
  ['PLAIN, quoted by the error', refused(PASSWORD, 'orders', `No user ${PASSWORD} here`)],
  ['raw PLAIN', stepsOf([...handshake('PLAIN', 0), sized(`\0${PASSWORD}\0orders`)], true)],
  ['PLAIN with an authorization id', wrapped('PLAIN', `${PASSWORD}\0${PASSWORD}\0orders`, refusal())],
  ['SCRAM', scram(PASSWORD, refusal(`Unknown user '${PASSWORD}'`), `a=${PASSWORD}`)],
])('a swapped login over %s', (_, swapped) => {
  test.each([
    ['before', [swapped, GOOD], ['(masked)', 'orders']],
    ['after', [GOOD, swapped], ['orders', '(masked)']],
  ])('is masked and named %s the good one, which stays readable', async (_, logins, users) => {
    const result = await recorded(...logins);
    expect(result.file).not.toContain(PASSWORD);
    expect(result).toMatchObject({ users, rules: ['credentials-swapped'] });
  });
});

test.each([
  ['name:password', [refused(`orders:${PASSWORD}`, 'x'), GOOD], 'plain-rejected'],
  ['its own password', [refused(PASSWORD, PASSWORD)], 'plain-rejected'],
  ['a curly quote', [refused(`orders” password=“${PASSWORD}`, 'x')], 'plain-rejected'],
  ['a YAML line', [scram(`orders sasl.password:${PASSWORD}`, refusal())], 'scram-unknown-user'],
  ['an escaped setting', [scram(`é password=3D${PASSWORD}`, refusal())], 'scram-unknown-user'],
  [
    'an authorization id',
    [wrapped('PLAIN', `${PASSWORD}\0orders\0${PASSWORD}`, refusal())],
    'plain-rejected',
  ],
  ['a name that SCRAM knows', [refused(PASSWORD, 'orders'), scram('orders', SALT)], 'credentials-swapped'],
])('masks a password that is given away by %s', async (_, logins, rule) => {
  const { file, rules } = await recorded(...logins);
  expect(file).not.toContain(PASSWORD);
  expect(rules).toEqual([rule]);
});

test('an unknown user stays readable', async () => {
  expect(await recorded(refused('ordres', 'other'), GOOD)).toMatchObject({
    users: ['ordres', 'orders'],
    rules: ['plain-rejected'],
  });
});

test('a name that a broker accepts is readable everywhere, whatever it looks like', async () => {
  const name = 'password:reset';
  const { users } = await recorded(refused(name, 'x'), accepted(name, 'y'), refused(name, name));
  expect(users).toEqual([name, name, name]);
});

test.each([
  ['its own user', (password) => [accepted('admin', password)]],
  ['another user', (password) => [accepted('bob', password), refused('admin', 'x'), accepted('admin', 'y')]],
  [
    'a user, and was refused first',
    (password) => [accepted('admin', 'y'), refused('eve', password), accepted('bob', password)],
  ],
])('the file does not show that an accepted password is the name of %s', async (_, logins) => {
  expect((await recorded(...logins('admin'))).file).toBe((await recorded(...logins('zebra'))).file);
});

test('a capture that is open lets go of the password, in connections that it has folded too', async () => {
  const scratch = new ScratchCapture({ changed() {} });
  onTestFinished(() => scratch.close());
  const { capture, recorder } = scratch;
  const swapped = refused(PASSWORD, 'orders', `No user ${PASSWORD}`);
  const record = (login, connection) => replay(login, recorder, { connection, identify: recorder.identify });
  const shown = () =>
    searchable([
      findingsOf(capture),
      [...capture.connections.values()],
      [1, 200].map((connection) => capture.handshake(connection)),
      decodeFrame(capture.frame(4)).body,
    ]);
  for (let connection = 1; connection <= 200; connection++) record(swapped, connection);
  await scratch.catchUp();
  expect(shown()).toContain(PASSWORD);

  record(GOOD, 201);
  await scratch.catchUp();
  expect(shown()).not.toContain(PASSWORD);
  expect(findingsOf(capture)).toMatchObject([{ rule: 'credentials-swapped', connectionCount: 200 }]);
  const path = join(testFolder(), 'saved.kaftap');
  await saveLog(capture, { path, replace: false });
  expect(readFileSync(path, 'latin1')).not.toContain(PASSWORD);
});
