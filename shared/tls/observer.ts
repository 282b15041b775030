// Reads the unencrypted start of a TLS session that Kaftap only relays (RFC 5246, RFC 8446).

import { HANDSHAKE, RECORD, RECORD_HEADER_BYTES, stepOf, type TlsStep } from './messages.ts';

/** Two bytes, their type and a 16-byte tag; Java adds 16 bytes of padding. */
const BARE_ALERT_BYTES = 19;
const SEALED_ALERT_BYTES = [BARE_ALERT_BYTES, 35];
/** All that is read of one direction. A handshake with a long chain is a fraction of it. */
const MAX_OBSERVED_BYTES = 128 * 1024;

export function isTlsRecord(bytes: Uint8Array): boolean {
  const type = bytes[0] ?? 0;
  return type >= RECORD.changeCipherSpec && type <= RECORD.data && bytes[1] === 3 && (bytes[2] ?? 0xff) <= 4;
}

/** Follows one direction, and reports the same steps however the bytes are split. */
export class TlsObserver {
  private records: number[] = [];
  private messages: number[] = [];
  private seen = 0;
  private client = false;
  private choseTls13 = false;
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
      // Under TLS 1.3 it changes nothing, and a retried hello may follow it in the clear.
      this.ciphered = !this.choseTls13 && !peer?.choseTls13;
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
      const step = stepOf(kind, Uint8Array.from(this.messages.splice(0, end).slice(4)), this.client, false);
      this.choseTls13 ||= step?.protocol === 'TLSv1.3';
      if (step) steps.push(step);
    }
    return steps;
  }
}
