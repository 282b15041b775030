import type { Login } from './login.ts';
import type { Setting } from './settings.ts';
import type { TokenDetails } from './token-details.ts';

/** A password, and the setting that gives it or would give it. */
interface StorePassword {
  key: string;
  value: string | undefined;
}

/** How the client opens one certificate, key or store. */
export interface StoreUse {
  client: 'Java' | 'librdkafka';
  file: 'ca' | 'cert' | 'key';
  setting: Setting;
  /** The formats that the client takes here, and the setting that chooses them. */
  formats: string[];
  typeKey?: string;
  password?: StorePassword;
  /** Set where the client takes a private key from this file under a password of its own. */
  keyPassword?: StorePassword;
}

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
  uses: StoreUse[];
}

/** The SASL part of a file. With neither `login` nor `untried`, the client does not log in. */
export interface ClientLogin {
  login?: Login;
  secret?: string;
  tokenDetails?: TokenDetails;
  /** Why Kaftap cannot try the login that the file asks for. */
  untried?: string;
}
