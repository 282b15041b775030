import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import net from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import tls from 'node:tls';
import { afterAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import type { TlsFiles } from '../../shared/api/tls-files.ts';
import type { CaptureEvent } from '../../shared/capture/events.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { DEFAULT_RECORDING, LogRecorder } from '../capture/log-recorder.ts';
import { LogWriter } from '../capture/log-writer.ts';
import { KafkaProxy } from '../proxy/proxy.ts';
import { parseSettings } from '../proxy/settings.ts';
import { until } from '../testing/proxy-rig.ts';
import { STORE_PASSWORD, tlsFile, tlsText } from '../testing/tls-fixtures.ts';
import { openLocalCa } from './local-ca.ts';
import { localCaFiles } from './local-ca-files.ts';

const home = mkdtempSync(join(tmpdir(), 'kaftap-tls-'));
vi.stubEnv('KAFTAP_HOME', home);
afterAll(() => rmSync(home, { recursive: true }));

const API_VERSIONS = Buffer.from('0000000a0012000000000001ffff', 'hex');
const root = tlsText('root.pem');
const pair = (name: string) => ({ cert: tlsText(`${name}.pem`), key: tlsText(`${name}.key`) });
const clientPair = { ...pair('client'), cert: tlsText('client.pem') + tlsText('intermediate.pem') };
const ca = tlsFile('root.pem');
const listenCert = { listenCert: tlsFile('broker.pem'), listenKey: tlsFile('broker.key') };
const brokerCertificate = {
  subject: 'CN=broker,O=Example,C=DE',
  issuer: 'CN=Test root',
  names: ['localhost', 'broker.test', '127.0.0.1', '::1'],
  notBefore: '2020-01-01T00:00:00.000Z',
  notAfter: '2120-01-01T00:00:00.000Z',
};

/** What a socket received, and how it ended. */
function watch(socket: net.Socket, tcp: net.Socket) {
  const seen = { socket, tcp, bytes: Buffer.alloc(0), end: '' };
  socket.on('data', (chunk) => (seen.bytes = Buffer.concat([seen.bytes, chunk])));
  socket.on('end', () => (seen.end ||= 'fin'));
  socket.on('error', (error: NodeJS.ErrnoException) => (seen.end ||= error.code ?? 'error'));
  onTestFinished(() => void socket.destroy());
  return seen;
}

async function listen(accept: (tcp: net.Socket) => void) {
  const server = net.createServer({ allowHalfOpen: true }, accept);
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  return (server.address() as net.AddressInfo).port;
}

async function tlsBroker(options: tls.TlsOptions = {}) {
  const peers: ReturnType<typeof watch>[] = [];
  const port = await listen((tcp) =>
    tls
      .createServer({ ...pair('broker'), ...options }, (socket) => peers.push(watch(socket, tcp)))
      .emit('connection', tcp),
  );
  const served = () => until(() => peers.find(({ bytes }) => bytes.length > 0));
  return { port, target: `127.0.0.1:${port}`, peers, served };
}

let captures = 0;
async function startProxy(given: ProxyOptions, files: TlsFiles = {}) {
  const options = { listen: '127.0.0.1:0', ...given };
  const path = join(home, `${++captures}.kaftap`);
  const writer = new LogWriter({ path, replace: false });
  const proxy = await KafkaProxy.start(
    parseSettings(options),
    options,
    () => new LogRecorder(writer, DEFAULT_RECORDING),
    files,
  );
  const recorded = vi.spyOn(proxy.recorder, 'event');
  onTestFinished(() => {
    proxy.stop();
    return writer.close();
  });
  const events = (): CaptureEvent[] => recorded.mock.calls.map(([event]) => event);
  return {
    address: proxy.address,
    events,
    saw: (event: object) =>
      vi.waitFor(() => expect(events()).toContainEqual(expect.objectContaining(event)), {
        timeout: 30_000,
        interval: 5,
      }),
    log: () => writer.flush().then(() => readFileSync(path, 'latin1')),
    connect(secure?: tls.ConnectionOptions) {
      const tcp = net.connect({ ...proxy.address, allowHalfOpen: true });
      const socket = secure ? tls.connect({ socket: tcp, host: '127.0.0.1', ...secure }) : tcp;
      socket.write(API_VERSIONS);
      return watch(socket, tcp);
    },
  };
}

const ended = (peer: { end: string }) => until(() => peer.end);

describe('towards the broker', () => {
  test("a routed broker gets its own name as SNI, and Kaftap's certificate", async () => {
    const broker = await tlsBroker({ requestCert: true, ca: root });
    const proxy = await startProxy(
      { target: 'broker.test:9093', routes: [`broker.test:9093=${broker.target}`], tls: true },
      { ca: tlsFile('trust.p12'), cert: tlsFile('client.p12'), passwords: [STORE_PASSWORD] },
    );
    proxy.connect();
    const { socket, bytes } = await broker.served();
    expect(bytes).toEqual(API_VERSIONS);
    expect(socket).toMatchObject({ servername: 'broker.test', authorized: true });
    await proxy.saw({
      step: 'established',
      leg: 'broker',
      protocol: 'TLSv1.3',
      cipher: (socket as tls.TLSSocket).getCipher().standardName,
      chain: [brokerCertificate, expect.objectContaining({ subject: 'CN=Test root' })],
      verified: true,
      clientCertificate: true,
    });
    expect(await proxy.log()).not.toMatch(/store-secret|PRIVATE KEY/);
  });

  const elsewhere = (target: string) => ({ target: 'other.test:1', routes: [`other.test:1=${target}`] });
  test.each([
    ['untrusted', 'broker', {}, () => ({})],
    ['untrusted', 'broker', {}, () => ({ skipNameCheck: true })],
    ['expired', 'expired', { ca }, () => ({})],
    ['name', 'broker', { ca }, elsewhere],
  ])('a certificate refused as %s gets no byte, and its chain is kept', async (cause, name, files, more) => {
    const broker = await tlsBroker(pair(name));
    const proxy = await startProxy({ target: broker.target, tls: true, ...more(broker.target) }, files);
    await ended(proxy.connect());
    const chain = expect.arrayContaining([expect.objectContaining({ issuer: 'CN=Test root' })]);
    await proxy.saw({ step: 'failed', leg: 'broker', from: 'kaftap', cause, chain });
    await proxy.saw({ type: 'close', by: 'kaftap', reason: 'TLS with the broker failed' });
    expect(broker.peers.filter(({ bytes }) => bytes.length > 0)).toEqual([]);
  });

  test.each([
    [{ skipVerify: true }, {}],
    [{ skipNameCheck: true }, { ca }],
  ])('%o lets it pass, and says so', async (skip, files) => {
    const broker = await tlsBroker();
    const proxy = await startProxy({ ...elsewhere(broker.target), tls: true, ...skip }, files);
    proxy.connect();
    await broker.served();
    await proxy.saw({ step: 'established', verified: false });
    expect(await proxy.log()).toContain('tls-unverified');
  });

  test("the broker's own certificate serves as a root, as in Java", async () => {
    const broker = await tlsBroker();
    const proxy = await startProxy({ target: broker.target, tls: true }, { ca: tlsFile('broker.pem') });
    proxy.connect();
    await proxy.saw({ step: 'established', verified: true });
  });

  test.each([
    ['TLSv1.2', 40],
    ['TLSv1.3', 116],
  ] as const)('a demand for a certificate under %s is recorded as its alert', async (maxVersion, alert) => {
    const broker = await tlsBroker({ requestCert: true, maxVersion });
    const proxy = await startProxy({ target: broker.target, tls: true }, { ca });
    await ended(proxy.connect());
    await proxy.saw({ step: 'failed', from: 'broker', cause: 'alert', alert, clientCertificate: false });
  });

  test.each([
    ['closed', ''],
    ['other', '\x16\x03\x03'],
    ['not-tls', 'HTTP/1.1 400 Bad Request\r\n\r\n'],
  ])('a peer that ends no handshake is recorded as %s', async (cause, reply) => {
    const port = await listen((tcp) => tcp.on('error', () => {}).once('data', () => tcp.end(reply)));
    const proxy = await startProxy({ target: `127.0.0.1:${port}`, tls: true }, { ca });
    await ended(proxy.connect());
    await proxy.saw({ step: 'failed', leg: 'broker', from: 'broker', cause });
  });

  test.each([
    ['while the session is in use is a failure', false, ['decryption failed or bad record mac']],
    ["in answer to Kaftap's close is none", true, []],
  ])('a record that does not decrypt %s', async (_, closes, failures) => {
    const broker = await tlsBroker();
    const proxy = await startProxy({ target: broker.target, tls: true }, { ca });
    const client = proxy.connect();
    const server = await broker.served();
    if (closes) {
      client.socket.end();
      await ended(server);
    }
    server.tcp.write(Buffer.concat([Buffer.from('1703030023', 'hex'), Buffer.alloc(0x23)]));
    await ended(client);
    const failed = proxy.events().filter((event) => event.type === 'tls' && event.step === 'failed');
    expect(failed.map(({ message }) => message)).toEqual(failures);
  });
});

describe('towards the client', () => {
  async function bothSides(files: TlsFiles = listenCert, more = {}) {
    const broker = await tlsBroker();
    const proxy = await startProxy(
      { target: broker.target, tls: true, listenTls: true, ...more },
      { ca, ...files },
    );
    return { broker, proxy };
  }

  test('the local CA is private, lasts, and names the advertise host', async () => {
    await Promise.all([openLocalCa(), openLocalCa()]);
    expect(
      (await (await openLocalCa())(['::ffff:192.0.2.1', 'fe80::1%eth0', 'bücher.test', 'a b'])).cert,
    ).toContain('BEGIN');
    const files = localCaFiles();
    const localCa = readFileSync(files.certificate, 'utf8');
    if (process.platform !== 'win32') expect(statSync(files.key).mode & 0o777).toBe(0o600);
    const { broker, proxy } = await bothSides({}, { advertiseHost: 'kaftap.test' });
    for (const host of ['kaftap.test', 'localhost', '127.0.0.1', '::1']) {
      await once(proxy.connect({ ca: localCa, host }).socket, 'secureConnect');
    }
    expect((await broker.served()).bytes).toEqual(API_VERSIONS);
    await expect(
      once(proxy.connect({ ca: localCa, host: 'other.test' }).socket, 'secureConnect'),
    ).rejects.toThrow('altnames');
    writeFileSync(files.key, 'damaged');
    await expect(openLocalCa()).rejects.toThrow(`Delete ${files.folder}`);
  });

  test('a demanded certificate must be there, and be trusted', async () => {
    const { broker, proxy } = await bothSides({ ...listenCert, listenClientCa: ca });
    await ended(proxy.connect({ ca: root }));
    await proxy.saw({ connection: 1, step: 'failed', leg: 'client', clientCertificate: false });
    await ended(proxy.connect({ ca: root, ...pair('client') }));
    await proxy.saw({ connection: 2, step: 'failed', leg: 'client', cause: 'untrusted' });
    expect(broker.peers).toEqual([]);
    proxy.connect({ ca: root, ...clientPair });
    await broker.served();
    await proxy.saw({ connection: 3, step: 'established', leg: 'client', clientCertificate: true });
  });

  test('a plaintext client is told apart', async () => {
    const { proxy } = await bothSides();
    await ended(proxy.connect());
    await proxy.saw({ step: 'failed', leg: 'client', from: 'client', cause: 'not-tls' });
  });

  test('an alert in place of a ClientHello is not taken for plaintext', async () => {
    const { proxy } = await bothSides();
    const socket = net.connect(proxy.address).on('error', () => {});
    socket.resume().end(Buffer.from('15030100020250', 'hex'));
    await proxy.saw({ type: 'close' });
    expect(proxy.events().filter(({ type }) => type === 'tls')).toMatchObject([
      { leg: 'client', from: 'client', step: 'alert', alert: 80 },
    ]);
  });

  test('a client that gives up is recorded with the certificate that it was shown', async () => {
    const { proxy } = await bothSides();
    proxy.connect({ servername: 'broker.test' });
    await proxy.saw({ step: 'client-hello', leg: 'client', serverName: 'broker.test' });
    await proxy.saw({ step: 'certificate', leg: 'client', from: 'kaftap', chain: [brokerCertificate] });
    await proxy.saw({ type: 'close', by: 'client' });
  });

  test('TLS on the plaintext listener is not taken for a relayed session', async () => {
    const broker = await tlsBroker();
    const proxy = await startProxy({ target: broker.target, tls: true }, { ca });
    proxy.connect({ ca: root });
    await proxy.saw({ step: 'failed', leg: 'client', from: 'kaftap', cause: 'not-tls' });
    expect(proxy.events()).not.toContainEqual(expect.objectContaining({ leg: 'relayed' }));
  });

  describe.each(['client', 'broker'] as const)("the %s's", (by) => {
    async function linked() {
      const { broker, proxy } = await bothSides();
      const client = proxy.connect({ ca: root });
      const server = await broker.served();
      server.bytes = Buffer.alloc(0);
      return by === 'client'
        ? { proxy, closer: client, other: server }
        : { proxy, closer: server, other: client };
    }

    test('FIN follows its last byte, and leaves the other direction open', async () => {
      const { proxy, closer, other } = await linked();
      const last = Buffer.alloc(3_000_000, 1);
      closer.socket.end(last);
      expect(await ended(other)).toBe('fin');
      expect(other.bytes.equals(last)).toBe(true);
      other.socket.end('late');
      await ended(closer);
      expect(closer.bytes.toString()).toBe('late');
      await proxy.saw({ type: 'close', by, how: 'fin' });
    });

    test('reset arrives as a reset', async () => {
      const { proxy, closer, other } = await linked();
      closer.tcp.resetAndDestroy();
      expect(await ended(other)).toBe('ECONNRESET');
      await proxy.saw({ type: 'close', by, how: 'reset' });
    });
  });
});

test('a relayed TLS 1.2 handshake is read, and the bypass is announced', async () => {
  const broker = await tlsBroker({ maxVersion: 'TLSv1.2', requestCert: true, rejectUnauthorized: false });
  const proxy = await startProxy({ target: broker.target });
  proxy.connect({ ca: root });
  const { socket, bytes } = await broker.served();
  expect(bytes).toEqual(API_VERSIONS);
  const cipher = (socket as tls.TLSSocket).getCipher().standardName;
  await proxy.saw({ leg: 'relayed', step: 'server-hello', protocol: 'TLSv1.2', cipher });
  await proxy.saw({ leg: 'relayed', step: 'certificate', from: 'broker', chain: [brokerCertificate] });
  await proxy.saw({ leg: 'relayed', step: 'certificate', from: 'client', clientCertificate: false });
  expect(await proxy.log()).toContain('dial the brokers directly');
});
