// The records and handshake messages of TLS (RFC 5246, RFC 8446).
import { readCertificate } from '#certificate';
import { fromUtf8, int16At } from '../bytes.ts';
import type { TlsEvent } from '../capture/events.ts';
import { BadBytes, Cursor } from '../protocol/cursor.ts';
import { cipherName } from './ciphers.ts';

export type TlsStep = Omit<TlsEvent, 'type' | 'time' | 'connection' | 'leg' | 'from'>;

export const RECORD = { changeCipherSpec: 20, alert: 21, handshake: 22, data: 23 } as const;
export const HANDSHAKE = {
  clientHello: 1,
  serverHello: 2,
  newSessionTicket: 4,
  certificate: 11,
  certificateRequest: 13,
  finished: 20,
  keyUpdate: 24,
} as const;
export const EXTENSION = { serverName: 0, encryptThenMac: 22, ticket: 35, supportedVersions: 43 } as const;
export const VERSION = { tls12: 0x0303, tls13: 0x0304 } as const;
export const RECORD_HEADER_BYTES = 5;

export interface Hello {
  /** The one that a server chose, or a client's legacy version. */
  version: number;
  random: Uint8Array;
  sessionId: Uint8Array;
  /** The one that a server chose. */
  suite: number;
  extensions: Map<number, Uint8Array>;
}

export function protocolName(version: number): string | undefined {
  if (version === 0x0300) return 'SSLv3';
  return version > 0x0300 && version <= VERSION.tls13 ? `TLSv1.${version - 0x0301}` : undefined;
}

function vector(cursor: Cursor, lengthBytes: number): Uint8Array {
  return cursor.take(cursor.take(lengthBytes).reduce((length, byte) => length * 256 + byte, 0));
}

function unlessMalformed<Value>(read: () => Value): Value | undefined {
  try {
    return read();
  } catch (error) {
    if (error instanceof BadBytes) return undefined;
    throw error;
  }
}

function readExtensions(cursor: Cursor): Map<number, Uint8Array> {
  const extensions = new Map<number, Uint8Array>();
  if (cursor.at === cursor.end) return extensions;
  for (const list = new Cursor(vector(cursor, 2), 0); list.at < list.end; )
    extensions.set(list.int16(), vector(list, 2));
  return extensions;
}

export function readHello(body: Uint8Array, client: boolean): Hello | undefined {
  return unlessMalformed(() => {
    const cursor = new Cursor(body, 0);
    const version = cursor.int16();
    const random = cursor.take(32);
    const sessionId = vector(cursor, 1);
    const suite = int16At(client ? vector(cursor, 2) : cursor.take(2), 0) & 0xffff;
    if (client) vector(cursor, 1);
    else cursor.skip(1);
    const extensions = readExtensions(cursor);
    const chosen = !client && extensions.get(EXTENSION.supportedVersions);
    return { version: chosen ? int16At(chosen, 0) : version, random, sessionId, suite, extensions };
  });
}

function clientHelloStep({ version, extensions }: Hello): TlsStep {
  const names = extensions.get(EXTENSION.serverName);
  const offered = extensions.get(EXTENSION.supportedVersions);
  const list = offered && vector(new Cursor(offered, 0), 1);
  const versions = list
    ? Array.from({ length: list.length >> 1 }, (_, index) => int16At(list, index * 2))
    : [version];
  return {
    step: 'client-hello',
    serverName: names && fromUtf8(vector(new Cursor(names.subarray(3), 0), 2)),
    protocols: versions.flatMap((each) => protocolName(each) ?? []),
  };
}

/** A client that has no certificate to show sends an empty list. */
function chainStep(body: Uint8Array, client: boolean, tls13: boolean): TlsStep {
  const cursor = new Cursor(body, 0);
  const certificates: Uint8Array[] = [];
  // TLS 1.3 adds a context before the list, and extensions after each certificate.
  if (tls13) vector(cursor, 1);
  for (const list = new Cursor(vector(cursor, 3), 0); list.at < list.end; ) {
    certificates.push(vector(list, 3));
    if (tls13) vector(list, 2);
  }
  const chain = certificates.flatMap((der) => readCertificate(der) ?? []);
  return { step: 'certificate', chain, clientCertificate: client ? certificates.length > 0 : undefined };
}

/** The step that a handshake message is recorded as, if any. */
export function stepOf(type: number, body: Uint8Array, client: boolean, tls13: boolean): TlsStep | undefined {
  return unlessMalformed((): TlsStep | undefined => {
    if (type === HANDSHAKE.certificate) return chainStep(body, client, tls13);
    if (type === HANDSHAKE.certificateRequest) return { step: 'certificate-request' };
    if (type !== HANDSHAKE.clientHello && type !== HANDSHAKE.serverHello) return undefined;
    const hello = readHello(body, type === HANDSHAKE.clientHello);
    if (!hello || type === HANDSHAKE.clientHello) return hello && clientHelloStep(hello);
    return { step: 'server-hello', protocol: protocolName(hello.version), cipher: cipherName(hello.suite) };
  });
}
