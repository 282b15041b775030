// Reads the unencrypted start of a TLS session that Kaftap only relays (RFC 5246, RFC 8446).

import { readCertificate } from '#certificate';
import { fromUtf8, int16At } from '../bytes.ts';
import type { TlsEvent } from '../capture/events.ts';
import { BadBytes, Cursor } from '../protocol/cursor.ts';
import { cipherName } from './ciphers.ts';

export type TlsStep = Omit<TlsEvent, 'type' | 'time' | 'connection' | 'leg' | 'from'>;

const RECORD = { changeCipherSpec: 20, alert: 21, handshake: 22, data: 23 } as const;
const HANDSHAKE = { clientHello: 1, serverHello: 2, certificate: 11, certificateRequest: 13 } as const;
const EXTENSION = { serverName: 0, supportedVersions: 43 } as const;
const RECORD_HEADER_BYTES = 5;
/** Two bytes, their type and a 16-byte tag; Java adds 16 bytes of padding. */
const BARE_ALERT_BYTES = 19;
const SEALED_ALERT_BYTES = [BARE_ALERT_BYTES, 35];
/** All that is read of one direction. A handshake with a long chain is a fraction of it. */
const MAX_OBSERVED_BYTES = 128 * 1024;

export function isTlsRecord(bytes: Uint8Array): boolean {
  const [type = 0, major, minor = 0xff] = bytes;
  return type >= RECORD.changeCipherSpec && type <= RECORD.data && major === 3 && minor <= 4;
}

function protocolName(version: number): string[] {
  if (version === 0x0300) return ['SSLv3'];
  return version > 0x0300 && version <= 0x0304 ? [`TLSv1.${version - 0x0301}`] : [];
}

function vector(cursor: Cursor, lengthBytes: number): Uint8Array {
  return cursor.take(cursor.take(lengthBytes).reduce((length, byte) => length * 256 + byte, 0));
}

function readExtensions(cursor: Cursor): Map<number, Cursor> {
  const extensions = new Map<number, Cursor>();
  if (cursor.at === cursor.end) return extensions;
  for (const list = new Cursor(vector(cursor, 2), 0); list.at < list.end; ) {
    extensions.set(list.int16(), new Cursor(vector(list, 2), 0));
  }
  return extensions;
}

function readHello(body: Uint8Array, client: boolean): TlsStep {
  const cursor = new Cursor(body, 0);
  const legacyVersion = cursor.int16();
  cursor.skip(32);
  vector(cursor, 1);
  if (!client) {
    const suite = cursor.int16() & 0xffff;
    cursor.skip(1);
    const version = readExtensions(cursor).get(EXTENSION.supportedVersions)?.int16() ?? legacyVersion;
    return {
      step: 'server-hello',
      protocol: protocolName(version)[0],
      cipher: cipherName(suite),
    };
  }
  vector(cursor, 2);
  vector(cursor, 1);
  const extensions = readExtensions(cursor);
  const names = extensions.get(EXTENSION.serverName);
  names?.skip(3);
  const offered = extensions.get(EXTENSION.supportedVersions);
  const list = offered && vector(offered, 1);
  const versions = list
    ? Array.from({ length: list.length >> 1 }, (_, index) => int16At(list, index * 2))
    : [legacyVersion];
  return {
    step: 'client-hello',
    serverName: names && fromUtf8(vector(names, 2)),
    protocols: versions.flatMap(protocolName),
  };
}

/** Readable up to TLS 1.2. A client that has no certificate to show sends an empty list. */
function readChain(body: Uint8Array, client: boolean): TlsStep {
  const certificates: Uint8Array[] = [];
  for (const list = new Cursor(vector(new Cursor(body, 0), 3), 0); list.at < list.end; )
    certificates.push(vector(list, 3));
  const chain = certificates.flatMap((der) => readCertificate(der) ?? []);
  return { step: 'certificate', chain, clientCertificate: client ? certificates.length > 0 : undefined };
}

function readHandshake(type: number, body: Uint8Array, client: boolean): TlsStep | undefined {
  try {
    if (type === HANDSHAKE.certificate) return readChain(body, client);
    if (type === HANDSHAKE.clientHello || type === HANDSHAKE.serverHello)
      return readHello(body, type === HANDSHAKE.clientHello);
    return type === HANDSHAKE.certificateRequest ? { step: 'certificate-request' } : undefined;
  } catch (error) {
    if (error instanceof BadBytes) return undefined;
    throw error;
  }
}

/** Follows one direction, and reports the same steps however the bytes are split. */
export class TlsObserver {
  private records: number[] = [];
  private messages: number[] = [];
  private seen = 0;
  private client = false;
  private ciphered = false;
  /** Whether this direction has sent an unreadable record. */
  private encrypts = false;
  /** Whether it has sent one since the other direction began to encrypt. */
  private answered = false;
  private leaving = false;

  /** `peer` follows the other direction. */
  feed(bytes: Uint8Array, peer?: TlsObserver): TlsStep[] {
    const done = (): boolean => this.answered && !!peer?.answered;
    const steps: TlsStep[] = [];
    if (!done()) {
      for (const byte of bytes.subarray(0, MAX_OBSERVED_BYTES - this.seen)) this.records.push(byte);
      this.seen = Math.min(MAX_OBSERVED_BYTES, this.seen + bytes.length);
    }
    while (!done() && this.records.length >= RECORD_HEADER_BYTES) {
      const [type = 0, , , high = 0, low = 0] = this.records;
      const end = RECORD_HEADER_BYTES + high * 256 + low;
      if (this.records.length < end) break;
      steps.push(...this.record(type, this.records.splice(0, end).slice(RECORD_HEADER_BYTES), peer));
    }
    if (done()) this.records = this.messages = [];
    return steps;
  }

  /** This direction's TCP stream has ended. */
  close(): void {
    this.leaving = true;
  }

  private record(type: number, content: number[], peer: TlsObserver | undefined): TlsStep[] {
    if (this.answered) {
      // The padded size could also be a short request.
      this.leaving ||= content.length === BARE_ALERT_BYTES;
      return [];
    }
    if (type === RECORD.changeCipherSpec) {
      this.ciphered = true;
      return [];
    }
    // Two bytes are too few for an encrypted alert, and TLS 1.3 may send a plain one this late.
    if (type === RECORD.alert && content.length === 2) return [{ step: 'alert', alert: content[1] }];
    if (type !== RECORD.handshake || this.ciphered) {
      const first = !this.encrypts;
      this.encrypts = true;
      this.answered = !!peer?.encrypts;
      // Under TLS 1.3, alerts are encrypted, so a refused certificate is recognised by the size of a side's first
      // record after its peer began to encrypt. A close_notify in reply to the peer's own has the same size.
      const refuses = this.answered && !peer?.leaving && SEALED_ALERT_BYTES.includes(content.length);
      if (refuses) return [{ step: 'alert', message: 'an encrypted alert, known by its size' }];
      return first ? [{ step: 'encrypted' }] : [];
    }
    this.messages = this.messages.concat(content);
    const steps: TlsStep[] = [];
    while (this.messages.length >= 4) {
      const [kind = 0, high = 0, middle = 0, low = 0] = this.messages;
      const end = 4 + high * 65536 + middle * 256 + low;
      if (this.messages.length < end) break;
      this.client ||= kind === HANDSHAKE.clientHello;
      const step = readHandshake(kind, Uint8Array.from(this.messages.splice(0, end).slice(4)), this.client);
      if (step) steps.push(step);
    }
    return steps;
  }
}
