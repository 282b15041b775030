import type { Login } from './login.ts';

/** TLS towards the broker, as a client's file describes it. Paths are as written. */
export interface ClientTls {
  /** Each is a path, or PEM text. */
  ca?: string;
  cert?: string;
  key?: string;
  truststore?: string;
  keystore?: string;
  truststorePassword?: string;
  keystorePassword?: string;
  keyPassword?: string;
  verifyChain: boolean;
  verifyName: boolean;
}

/** The SASL part of a file. With neither `login` nor `untried`, the client does not log in. */
export interface ClientLogin {
  login?: Login;
  secret?: string;
  /** Why Kaftap cannot try the login that the file asks for. */
  untried?: string;
}
