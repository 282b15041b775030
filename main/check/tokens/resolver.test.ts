import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  afterAll,
  afterEach,
  beforeAll,
  beforeEach,
  describe,
  expect,
  onTestFinished,
  test,
  vi,
} from 'vitest';
import { OAUTH_CLIENTS, startOAuthServer } from '../../../e2e/lab/oauth-server.ts';
import { TokenResolver } from './resolver.ts';

vi.setConfig({ testTimeout: 60_000 });

const folder = mkdtempSync(join(tmpdir(), 'kaftap-tokens-'));
afterAll(() => rmSync(folder, { recursive: true }));
afterEach(() => {
  vi.unstubAllEnvs();
  vi.useRealTimers();
});

let files = 0;
function file(text, ending = '.mjs') {
  const path = join(folder, `${++files}${ending}`);
  writeFileSync(path, text);
  return path;
}

function resolver(source, options = {}) {
  const made = new TokenResolver(source, { hosts: [], timeoutMs: 30_000, ...options });
  onTestFinished(() => made.close());
  return made;
}
const callback = (code, ending, options) =>
  resolver({ kind: 'callback', reference: `${file(code, ending)}:token` }, options);
const command = (code) => resolver({ kind: 'command', command: `"${process.execPath}" "${file(code)}"` });

describe('a file or variable', () => {
  test.each(['abc', 'abc\n', '\ufeffabc\r\n'])('%j gives the bare token', async (text) => {
    expect((await resolver({ kind: 'file', path: file(text) }).token()).value).toBe('abc');
  });

  test.each([
    ['', /is empty/],
    ['Bearer t0psecret', /starts with "Bearer"/],
    ['{"access_token":"t0psecret"}', /is JSON/],
    ['"t0psecret"', /in quotes/],
    ['Logged in\nt0psecret', /several words or lines/],
  ])('%j is refused unseen', async (text, message) => {
    vi.stubEnv('KAFKA_TOKEN', text);
    const error = await resolver({ kind: 'env', name: 'KAFKA_TOKEN' })
      .token()
      .catch((thrown) => thrown);
    expect(error.message).toMatch(message);
    expect(error.message).not.toContain('t0psecret');
  });
});

describe('a command', () => {
  test.each([
    ['', 'The token command is empty'],
    ['echo t0psecret\0', 'The token command is not plain text'],
  ])('%j is refused unseen', async (line, message) => {
    await expect(resolver({ kind: 'command', command: line }).token()).rejects.toMatchObject({
      name: 'TokenError',
      message,
    });
  });

  test('gives what it prints', async () => {
    expect((await command('console.error("note"); console.log("abc")').token()).value).toBe('abc');
  });

  test('that fails is named by its status and last error, without what looks secret', async () => {
    const code = 'console.log("t0psecret"); console.error("denied: secret=t0psecret"); process.exit(3)';
    await expect(command(code).token()).rejects.toThrow(/status 3: denied: secret=\(masked\)$/);
  });
});

describe('a callback', () => {
  test.each([
    ['export const token = async () => "abc"', '.mjs'],
    ['module.exports = Object.fromEntries([["token", () => ({ value: "abc" })]])', '.cjs'],
  ])('loads: %s', async (code, ending) => {
    expect((await callback(code, ending).token()).value).toBe('abc');
  });

  test.each([
    ['export const other = 1', /has no export token. It exports other/],
    ['export const token = "t0psecret"', /is not a function, but a string$/],
    ['export const token = () => ({ token: "t0psecret" })', /is an object with token: it must return/],
    ['export const token = () => {}', /is undefined: it must return/],
    ['export const token = () => ({ value: "a", expiresAt: new Date() })', /an expiresAt that is a Date/],
    ['export const token = () => ({ value: "a", expiresAt: Date.now() / 1000 + 60 })', /is in seconds/],
    ['export const token = () => ({ value: "a", expiresAt: 900_000 })', /looks like a duration/],
    ['export const token = () => ({ value: "a", expiresAt: Date.now() - 600_000 })', /min in the past/],
    ['export const token = () => { throw new Error("vault is sealed") }', /threw: vault is sealed/],
    [
      'export const token = () => { throw new Error("fetch failed", { cause: new AggregateError([new Error("refused")]) }) }',
      /threw: fetch failed: refused$/,
    ],
    ['export const token = () => Promise.reject({ error: "invalid_client" })', /threw: invalid_client$/],
    ['export const token = () => process.exit(4)', /ended its thread with status 4/],
    ['import "missing-package"', /failed to load: Cannot find package 'missing-package'/],
  ])('is refused: %s', async (code, message) => {
    await expect(callback(code).token()).rejects.toThrow(message);
  });

  test.each([
    ['nowhere:token', /no module nowhere/],
    ['auth.js', /is not MODULE:EXPORT/],
  ])('%s is a bad reference', async (reference, message) => {
    await expect(resolver({ kind: 'callback', reference }).token()).rejects.toThrow(message);
  });

  test('that never returns is given up', async () => {
    const stuck = callback('export function token() { for (;;); }', '.mjs', { timeoutMs: 100 });
    await expect(stuck.token()).rejects.toThrow(/No token from the callback .* in 100 ms/);
  });

  test('is called once for all callers, and again before its token expires', async () => {
    vi.useFakeTimers({ toFake: ['Date'] });
    const start = Date.now();
    const tokens = callback(
      `let n = 0; export const token = () => ({ value: "t" + ++n, expiresAt: ${start} + n * 100_000 })`,
    );
    const values = async () =>
      (await Promise.all([tokens.token(), tokens.token()])).map(({ value }) => value);
    expect(await values()).toEqual(['t1', 't1']);
    vi.setSystemTime(start + 79_000);
    expect(await values()).toEqual(['t1', 't1']);
    vi.setSystemTime(start + 81_000);
    expect(await values()).toEqual(['t2', 't2']);
  });
});

describe('OIDC', () => {
  let running: Awaited<ReturnType<typeof startOAuthServer>>;
  beforeAll(async () => {
    running = await startOAuthServer();
    return () => running.server.stop();
  }, 60_000);
  const { id, secret } = OAUTH_CLIENTS.service;
  const oidc = (endpoint, given) =>
    resolver({ kind: 'oidc', endpoint, clientId: id, scope: 'kafka' }, { secret: given }).token();

  test('gives a token and its claims', async () => {
    const { facts, expiresAt } = await oidc(running.oauth.tokenEndpoint, secret);
    expect(facts.claims).toMatchObject({ sub: id, scope: 'kafka' });
    expect(expiresAt).toBeLessThanOrEqual(facts.claims.exp * 1000);
  });

  test("a refusal has the server's status and words", async () => {
    await expect(oidc(running.oauth.tokenEndpoint, 'not-this')).rejects.toThrow(
      /HTTP 401 to client service \(invalid_client: Unknown client or wrong secret\)/,
    );
    await expect(oidc(running.oauth.issuer, secret)).rejects.toThrow(/HTTP 404/);
    await expect(oidc('login.example.org', secret)).rejects.toThrow(/is not a URL/);
  });
});

describe('MSK IAM', () => {
  beforeEach(() => {
    for (const name of Object.keys(process.env).filter((each) => each.startsWith('AWS_')))
      vi.stubEnv(name, undefined);
    vi.stubEnv('AWS_EC2_METADATA_DISABLED', 'true');
    vi.stubEnv('AWS_CONFIG_FILE', join(folder, 'none'));
    vi.stubEnv(
      'AWS_SHARED_CREDENTIALS_FILE',
      file('[dev]\naws_access_key_id=AKIADUMMYPROF\naws_secret_access_key=dummy\n'),
    );
    vi.stubEnv('AWS_ACCESS_KEY_ID', 'AKIADUMMYKEY1');
    vi.stubEnv('AWS_SECRET_ACCESS_KEY', 'dummy');
  });
  const msk = (source, host) => resolver({ kind: 'msk', ...source }, { hosts: [host] }).token();

  test.each([
    [{}, 'b-1.orders.abc123.c2.kafka.eu-west-1.amazonaws.com', 'AKIADUMMYKEY1', 'eu-west-1'],
    [{}, 'boot-abc.c1.kafka-serverless.us-gov-west-1.amazonaws.com', 'AKIADUMMYKEY1', 'us-gov-west-1'],
    [
      { region: 'ap-south-1', profile: 'dev' },
      'b-1.a.b.c2.kafka.eu-west-1.amazonaws.com',
      'AKIADUMMYPROF',
      'ap-south-1',
    ],
  ])('%j for %s is a presigned URL', async (source, host, key, region) => {
    const { value, facts } = await msk(source, host);
    const url = new URL(Buffer.from(value, 'base64url').toString());
    expect(url.host).toBe(`kafka.${region}.amazonaws.com`);
    expect(url.searchParams.get('Action')).toBe('kafka-cluster:Connect');
    expect(url.searchParams.get('X-Amz-Credential')).toMatch(
      new RegExp(`^${key}/\\d{8}/${region}/kafka-cluster/aws4_request$`),
    );
    expect(url.searchParams.get('X-Amz-Signature')).toMatch(/^[\da-f]{64}$/);
    expect(facts).toMatchObject({ tokenFormat: 'msk-iam', region, accessKeyEnding: key.slice(-4) });
  });

  test('a missing region or profile is named', async () => {
    await expect(msk({}, 'localhost')).rejects.toThrow(/holds no AWS region/);
    await expect(msk({ region: 'eu-west-1', profile: 'none' }, 'localhost')).rejects.toThrow(
      /AWS gave no credentials/,
    );
  });
});
