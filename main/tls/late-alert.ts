// Under TLS 1.3 a broker refuses a client certificate after the handshake, by an encrypted alert. Node cannot be
// told to send an alert, so to pass one on, Kaftap seals the record itself (RFC 8446, sections 5.2 and 7.3).
import { createCipheriv, createHmac } from 'node:crypto';

const SUITES: Record<string, { cipher: 'aes-128-gcm' | 'aes-256-gcm'; hash: string; keyBytes: number }> = {
  TLS_AES_128_GCM_SHA256: { cipher: 'aes-128-gcm', hash: 'sha256', keyBytes: 16 },
  TLS_AES_256_GCM_SHA384: { cipher: 'aes-256-gcm', hash: 'sha384', keyBytes: 32 },
};
const [FATAL, ALERT_RECORD] = [2, 21];
const NONCE_BYTES = 12;
/** That of application data, with three bytes and a tag. */
const HEADER = Buffer.from([23, 3, 3, 0, 19]);
/** OpenSSL has sent two session tickets by now. Electron's BoringSSL keeps them until the first write. */
const RECORDS_SENT = process.versions.electron ? 0 : 2;

/**
 * The alert as a server's first record after its handshake. `keyLog` has that session's lines. Undefined for
 * another protocol or cipher.
 */
export function sealAlert(alert: number, suiteName: string, keyLog: readonly string[]): Buffer | undefined {
  const suite = SUITES[suiteName];
  const secret = /^SERVER_TRAFFIC_SECRET_0 \w+ (\w+)/m.exec(keyLog.join('\n'))?.[1];
  if (!suite || !secret) return undefined;
  const expand = (label: string, length: number): Buffer =>
    createHmac(suite.hash, Buffer.from(secret, 'hex'))
      .update(Buffer.from([0, length, label.length, ...Buffer.from(label), 0, 1]))
      .digest()
      .subarray(0, length);
  const nonce = expand('tls13 iv', NONCE_BYTES);
  nonce.writeUInt8(nonce.readUInt8(NONCE_BYTES - 1) ^ RECORDS_SENT, NONCE_BYTES - 1);
  const cipher = createCipheriv(suite.cipher, expand('tls13 key', suite.keyBytes), nonce).setAAD(HEADER);
  const sealed = [cipher.update(Buffer.from([FATAL, alert, ALERT_RECORD])), cipher.final()];
  return Buffer.concat([HEADER, ...sealed, cipher.getAuthTag()]);
}
