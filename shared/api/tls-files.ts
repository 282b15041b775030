import * as z from 'zod/mini';

/** A certificate, key or store by content, so that a window needs no path. `name` is only for messages. */
const tlsFile = z.strictObject({ name: z.string(), base64: z.string() });
const file = z.optional(tlsFile);

export const tlsFiles = z.strictObject({
  /** Roots for the brokers' certificates, in place of the system's. */
  ca: file,
  /** Kaftap's certificate towards the brokers. It may hold its key too. */
  cert: file,
  key: file,
  /** Kaftap's certificate towards clients, in place of one from the local CA. */
  listenCert: file,
  listenKey: file,
  /** Clients must show a certificate that these roots signed. */
  listenClientCa: file,
  /** Tried in turn on each store and encrypted key. */
  passwords: z.optional(z.array(z.string())),
});

export type TlsFile = z.infer<typeof tlsFile>;
/** The secret half of the proxy's TLS options. It travels beside `ProxyOptions` and is never stored. */
export type TlsFiles = z.infer<typeof tlsFiles>;
export type TlsFileOption = Exclude<keyof TlsFiles, 'passwords'>;
