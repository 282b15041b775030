import * as z from 'zod/mini';

export const VERSION_MODES = ['known', 'off', 'legacy-sasl'] as const;
export type VersionMode = (typeof VERSION_MODES)[number];

const text = z.optional(z.string());
const flag = z.optional(z.boolean());
const texts = z.optional(z.array(z.string()));

export const proxyOptions = z.object({
  /** `HOST:PORT`, or several with commas. */
  target: z.string(),
  /** `HOST:PORT` or `PORT`. The default is port 19092 on IPv4 and IPv6 loopback. */
  listen: text,
  /** `FIRST-LAST`. The default is the free ports after the listening one. */
  brokerPorts: text,
  advertiseHost: text,
  /** Each `ADVERTISED=REACHABLE`. */
  routes: texts,
  versions: z.optional(z.enum(VERSION_MODES)),
  /** Each `API=MIN..MAX`. */
  caps: texts,
  /** Such as `500MB` or `2GiB`. */
  maxSize: text,
  /** False keeps record contents out of the capture. */
  records: flag,
  /** Set by the demo, whose clients and brokers are recordings. */
  replay: flag,
  /** TLS towards the brokers. Certificates, keys and passwords come beside these options, as `TlsFiles`. */
  tls: flag,
  /** Accepts any certificate from a broker. */
  skipVerify: flag,
  /** Accepts a trusted certificate whatever its names, like an empty `ssl.endpoint.identification.algorithm`. */
  skipNameCheck: flag,
  /** TLS towards the clients. */
  listenTls: flag,
  /** Rewrites only the ports of brokers, for logins that sign the host name. */
  keepHosts: flag,
});

/**
 * The options of `kaftap proxy` as the user typed them. The engine checks them, for every front alike.
 * They are stored in the capture and among the recent targets, so none may be a secret.
 */
export type ProxyOptions = z.infer<typeof proxyOptions>;

/** How the proxy was set up. It is stored in the capture, so it holds no secret. */
export interface ProxySetup {
  /** The address to give to clients, such as `localhost:19092`. */
  listen: string;
  targets: string[];
  options: ProxyOptions;
}
