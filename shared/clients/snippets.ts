// A snippet is the lines to paste into a client so that it matches Kaftap's listener.

export interface ListenerTls {
  /** The address to give to clients. */
  listen: string;
  tls: boolean;
  /** The local CA's certificate file. Without it, clients already trust the user's own certificate. */
  caFile?: string;
  demandsCertificate: boolean;
}

export interface ClientSettings {
  client: string;
  lines: string[];
}

/** How to reach a running proxy that speaks TLS on either side. */
export interface ClientSetup {
  settings: ClientSettings[];
  /** The local CA's certificate as PEM, for a client on another machine. */
  localCa: string | null;
}

/** A line that is `false` or `undefined` is left out. */
export type SnippetLine = string | false | undefined;

/** The `security.protocol` for a client with a SASL login, and a remark for one without. */
export function securityProtocol({ tls }: ListenerTls): { protocol: string; remark: string } {
  const transport = tls ? 'SSL' : 'PLAINTEXT';
  return { protocol: `SASL_${transport}`, remark: `${transport} if you have no SASL login` };
}

/** The first lines for a client that reads Kafka's own property names. */
export function commonProperties(listener: ListenerTls): string[] {
  const { protocol, remark } = securityProtocol(listener);
  return [`bootstrap.servers=${listener.listen}`, `# ${remark}`, `security.protocol=${protocol}`];
}

/** `mark` starts a comment in the snippet's language. */
export function certificateComment(listener: ListenerTls, mark: string, settings: string): SnippetLine {
  return listener.demandsCertificate && `${mark} Give your client certificate in ${settings}`;
}
