export type Mechanism = 'PLAIN' | 'SCRAM-SHA-256' | 'SCRAM-SHA-512' | 'OAUTHBEARER' | 'GSSAPI';

export interface Listener {
  protocol: 'PLAINTEXT' | 'SASL_PLAINTEXT' | 'SSL' | 'SASL_SSL';
  mechanisms?: Mechanism[];
  certificate?: 'wrongNameBroker' | 'expiredBroker';
  /** `closed-port`: only `--route` leads a client to the broker. */
  advertises?: 'closed-port' | 'localhost';
  /** OAUTHBEARER takes only JWTs that the lab's OAuth server signed, in place of unsecured ones. */
  signedTokens?: true;
  /** Broker settings for this listener alone. */
  settings?: Record<string, string | number>;
  note?: string;
}

const SHORT_SESSION_MS = 3000;

const mechanisms: Mechanism[] = ['PLAIN', 'SCRAM-SHA-256', 'SCRAM-SHA-512', 'OAUTHBEARER'];
const clientCertificate = { 'ssl.client.auth': 'required' };
const onlyTls12 = { 'ssl.enabled.protocols': 'TLSv1.2', 'ssl.protocol': 'TLSv1.2' };
const shortSessions = { 'connections.max.reauth.ms': SHORT_SESSION_MS };

/** Every broker of the lab has all of these. */
export const LISTENERS = {
  plaintext: { protocol: 'PLAINTEXT' },
  sasl: { protocol: 'SASL_PLAINTEXT', mechanisms },
  ssl: { protocol: 'SSL' },
  saslSsl: { protocol: 'SASL_SSL', mechanisms },
  mtls: { protocol: 'SSL', settings: clientCertificate, note: 'needs a client certificate' },
  saslMtls: {
    protocol: 'SASL_SSL',
    mechanisms,
    settings: clientCertificate,
    note: 'needs a client certificate',
  },
  tls12: { protocol: 'SSL', settings: onlyTls12, note: 'TLS 1.2 only' },
  tls12Mtls: {
    protocol: 'SSL',
    settings: { ...onlyTls12, ...clientCertificate },
    note: 'TLS 1.2 only, needs a client certificate',
  },
  sslWrongName: { protocol: 'SSL', certificate: 'wrongNameBroker', note: 'certificate for another name' },
  sslExpired: { protocol: 'SSL', certificate: 'expiredBroker', note: 'expired certificate' },
  scram512Only: { protocol: 'SASL_PLAINTEXT', mechanisms: ['SCRAM-SHA-512'] },
  reauth: {
    protocol: 'SASL_PLAINTEXT',
    mechanisms,
    settings: shortSessions,
    note: `sessions last ${SHORT_SESSION_MS} ms`,
  },
  unreachable: { protocol: 'PLAINTEXT', advertises: 'closed-port', note: 'advertises closed ports' },
  saslUnreachable: {
    protocol: 'SASL_PLAINTEXT',
    mechanisms,
    advertises: 'closed-port',
    note: 'advertises closed ports',
  },
  kerberos: { protocol: 'SASL_PLAINTEXT', mechanisms: ['GSSAPI'], advertises: 'localhost' },
  oidc: { protocol: 'SASL_PLAINTEXT', mechanisms: ['OAUTHBEARER'], signedTokens: true, note: 'signed JWTs' },
} satisfies Record<string, Listener>;

export type ListenerName = keyof typeof LISTENERS;

export const LISTENER_NAMES = Object.keys(LISTENERS).filter(
  (name): name is ListenerName => name in LISTENERS,
);
