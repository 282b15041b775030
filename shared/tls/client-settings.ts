import { unicodeEscape } from '../format.ts';

// What to change in a client so that it matches Kaftap's listener, under each library's own names.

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

type Line = string | false | undefined;

/** A properties file is read as Latin-1, and takes a backslash as an escape. */
function javaProperty(value: string): string {
  return value.replaceAll('\\', '\\\\').replace(/[^ -~]/g, unicodeEscape);
}

export function clientSettings({ listen, tls, caFile, demandsCertificate }: ListenerTls): ClientSettings[] {
  const protocol = tls ? 'SSL' : 'PLAINTEXT';
  const withoutSasl = `${protocol} if you have no SASL login`;
  const quoted = JSON.stringify;
  const properties = [
    `bootstrap.servers=${listen}`,
    `# ${withoutSasl}`,
    `security.protocol=SASL_${protocol}`,
  ];
  const certificate = (names: string): Line =>
    demandsCertificate && `Give your client certificate in ${names}`;
  const comment = (mark: string, text: Line): Line => text && `${mark} ${text}`;
  const kafkaJsSsl = caFile ? `{ ca: fs.readFileSync(${quoted(caFile)}, "utf8") }` : String(tls);
  const all: Record<string, Line[]> = {
    Java: [
      ...properties,
      caFile && 'ssl.truststore.type=PEM',
      caFile && `ssl.truststore.location=${javaProperty(caFile)}`,
      caFile && '# Remove ssl.truststore.password, which Java refuses beside PEM',
      comment('#', certificate('ssl.keystore.location')),
    ],
    librdkafka: [
      ...properties,
      caFile && `ssl.ca.location=${caFile}`,
      comment('#', certificate('ssl.certificate.location and ssl.key.location')),
    ],
    'kafka-python': [
      `bootstrap_servers=${quoted(listen)},`,
      `security_protocol="SASL_${protocol}",  # ${withoutSasl}`,
      caFile && `ssl_cafile=${quoted(caFile)},`,
      comment('#', certificate('ssl_certfile and ssl_keyfile')),
    ],
    KafkaJS: [
      `brokers: [${quoted(listen)}],`,
      `ssl: ${kafkaJsSsl},`,
      comment('//', certificate('ssl.cert and ssl.key')),
    ],
  };
  return Object.entries(all).map(([client, lines]) => ({
    client,
    lines: lines.flatMap((line) => line || []),
  }));
}
