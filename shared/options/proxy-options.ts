// Every option of the proxy, as one row each. Its schema, flag, help, form field, label, validation and
// anonymizing all follow from the row.
import * as z from 'zod/mini';
import { formatBytes } from '../format.ts';
import { DEFAULT_CAPTURE_BYTES } from '../limits.ts';
import { UserError } from '../user-error.ts';
import {
  choiceOption,
  fileOption,
  listOption,
  type OptionRow,
  switchOption,
  textOption,
} from './option-row.ts';
import { parseAdvertiseHost, parseListen, parsePortRange, parseRoute, parseSize } from './parse-values.ts';

const VERSION_MODES = ['known', 'off', 'legacy-sasl'] as const;
export type VersionMode = (typeof VERSION_MODES)[number];

/** In the order of `kaftap proxy --help`. */
const GENERAL_OPTIONS = {
  target: textOption({
    flag: '--target',
    argument: 'host:port',
    help: 'the broker, or several with commas; may be repeated',
    label: 'Broker address',
    field: {
      ownPlace: true,
      placeholder: 'kafka.example.org:9092',
      hint: 'What your client has as bootstrap.servers today',
    },
    anonymize: 'address',
    // It may not be left out, so `parseSettings` checks it.
    toValue: String,
  }),
  listen: textOption({
    flag: '--listen',
    argument: 'host:port',
    help: 'where clients connect; port 0 picks a free one (default: localhost:19092)',
    label: 'Listen address',
    field: { placeholder: 'localhost:19092', hint: 'HOST:PORT, or only a port' },
    anonymize: 'address',
    toValue: parseListen,
  }),
  versions: choiceOption({
    flag: '--versions',
    argument: 'mode',
    help: 'how to narrow ApiVersions ranges (default: known)',
    label: 'API versions offered to clients',
    choices: VERSION_MODES,
  }),
  caps: listOption({
    flag: '--cap',
    argument: 'api=min..max',
    help: "narrow one API's range further; may be repeated",
    label: 'Version caps',
    field: {
      ownPlace: true,
      placeholder: 'none',
      hint: 'Narrow an API further, such as Produce=3..9, Fetch=4..12',
    },
    anonymize: 'keep',
    // Caps must fit each other and the mode, so `parseVersionPolicy` checks them together.
    toValue: String,
  }),
  brokerPorts: textOption({
    flag: '--broker-ports',
    argument: 'first-last',
    help: 'ports for the broker listeners (default: those after --listen)',
    label: 'Broker ports',
    field: { placeholder: 'the next free ones', hint: 'FIRST-LAST, to publish or tunnel them' },
    anonymize: 'keep',
    toValue: parsePortRange,
  }),
  advertiseHost: textOption({
    flag: '--advertise-host',
    argument: 'host',
    help: 'the name by which clients reach Kaftap, as from a container',
    label: 'Advertise host',
    field: { placeholder: 'as listening', hint: 'How a client in a container reaches Kaftap' },
    anonymize: 'address',
    toValue: parseAdvertiseHost,
  }),
  routes: listOption({
    flag: '--route',
    argument: 'advertised=reachable',
    help: 'dial a broker at another address; may be repeated',
    label: 'Routes',
    field: {
      placeholder: 'none',
      hint: 'ADVERTISED=REACHABLE, one a line, such as kafka:9092=localhost:29092',
    },
    anonymize: 'address',
    toValue: parseRoute,
  }),
  keepHosts: switchOption({
    flag: '--keep-hosts',
    help: "rewrite only brokers' ports, for Kerberos and AWS_MSK_IAM; needs a hosts file",
    label: 'Keep brokers’ host names',
    field: { hint: 'For Kerberos and AWS_MSK_IAM. Needs a hosts file' },
    byDefault: false,
  }),
  maxSize: textOption({
    flag: '--max-size',
    argument: 'size',
    help: 'past this capture size, keep only logins, errors and closes (default: 2GiB)',
    label: 'Size limit',
    field: {
      placeholder: formatBytes(DEFAULT_CAPTURE_BYTES),
      hint: 'Past it, only logins, errors and closes are kept',
    },
    anonymize: 'keep',
    toValue: parseSize,
  }),
  records: switchOption({
    flag: '--no-records',
    help: 'keep record contents out of the capture',
    label: 'Keep record contents in the capture',
    field: {},
    byDefault: true,
  }),
};

/** Both fronts arrange these, and the files below, by hand: in one group for each side of the proxy. */
const TLS_OPTIONS = {
  tls: switchOption({
    flag: '--tls',
    help: 'use TLS; any other option of this group implies it',
    label: 'TLS to the broker',
    field: { ownPlace: true, hint: 'For SSL and SASL_SSL' },
    byDefault: false,
  }),
  /** Like an empty `ssl.endpoint.identification.algorithm`. */
  skipNameCheck: switchOption({
    flag: '--skip-name-check',
    help: 'accept a trusted certificate that is for another host',
    label: 'Skip the name check',
    field: { ownPlace: true, hint: 'Any holder of a trusted certificate can pose as a broker.' },
    byDefault: false,
  }),
  skipVerify: switchOption({
    flag: '--skip-verify',
    help: 'accept any certificate; anyone on the way can then read the login',
    label: 'Skip verification',
    field: { ownPlace: true, hint: 'Anyone on the way can pose as a broker and read the login.' },
    byDefault: false,
  }),
  listenTls: switchOption({
    flag: '--listen-tls',
    help: 'use TLS; any other option of this group implies it',
    label: 'TLS to clients',
    field: { ownPlace: true, hint: 'Without it, they reach Kaftap in plaintext' },
    byDefault: false,
  }),
};

/** These may be secret, so they travel beside `ProxyOptions`, as `TlsFiles`, and are never stored. */
export const TLS_FILE_OPTIONS = {
  ca: fileOption({
    flag: '--ca',
    help: "trust these certificates (default: the system's)",
    label: 'Trusted CA',
    otherwise: 'The system’s roots',
  }),
  cert: fileOption({
    flag: '--cert',
    help: 'show this client certificate',
    label: 'Client certificate',
    otherwise: 'PEM, PKCS#12 or JKS',
  }),
  key: fileOption({
    flag: '--key',
    help: 'its private key, unless --cert holds it',
    label: 'Client key',
    otherwise: 'If in a file of its own',
  }),
  listenCert: fileOption({
    flag: '--listen-cert',
    help: 'show this certificate (default: one from a local CA)',
    label: 'Kaftap’s certificate',
    otherwise: 'One from a local CA',
  }),
  listenKey: fileOption({
    flag: '--listen-key',
    help: 'its private key, unless --listen-cert holds it',
    label: 'Kaftap’s key',
    otherwise: 'If in a file of its own',
  }),
  listenClientCa: fileOption({
    flag: '--listen-client-ca',
    help: 'demand a client certificate that these signed',
    label: 'CA of clients',
    otherwise: 'Demands their certificates',
  }),
};

export const OPTIONS = { ...GENERAL_OPTIONS, ...TLS_OPTIONS, ...TLS_FILE_OPTIONS } satisfies Record<
  string,
  OptionRow
>;
export type OptionName = keyof typeof OPTIONS;
export type GeneralOptionName = keyof typeof GENERAL_OPTIONS;

export function isOptionName(name: string): name is OptionName {
  return Object.hasOwn(OPTIONS, name);
}

export const GENERAL_OPTION_NAMES: readonly GeneralOptionName[] = Object.keys(GENERAL_OPTIONS).filter(
  (name): name is GeneralOptionName => name in GENERAL_OPTIONS,
);

export type OptionOfKind<Kind extends OptionRow['kind']> = {
  [Name in GeneralOptionName]: (typeof OPTIONS)[Name]['kind'] extends Kind ? Name : never;
}[GeneralOptionName];

export function generalOptions<Kind extends OptionRow['kind']>(...kinds: Kind[]): OptionOfKind<Kind>[] {
  return GENERAL_OPTION_NAMES.filter((name): name is OptionOfKind<Kind> =>
    kinds.some((kind) => kind === OPTIONS[name].kind),
  );
}

export const tlsSwitches = z.strictObject(TLS_OPTIONS);

export const proxyOptions = z.object({
  ...GENERAL_OPTIONS,
  ...TLS_OPTIONS,
  target: z.string(),
  /** Set by the demo, whose clients and brokers are recordings. No user gives it, so it has no row. */
  replay: z.optional(z.boolean()),
});

/**
 * The options of `kaftap proxy` as the user typed them. The engine checks them, for every front alike.
 * They are stored in the capture and among the recent targets, so none may be a secret.
 */
export type ProxyOptions = z.infer<typeof proxyOptions>;

/** Throws the `UserError` of the first option whose row refuses its value. */
export function validateOptions(options: ProxyOptions): void {
  for (const name of GENERAL_OPTION_NAMES) {
    const [row, typed] = [OPTIONS[name], options[name]];
    try {
      if (row.kind === 'text' && typeof typed === 'string') row.read(typed);
      if (row.kind === 'list' && Array.isArray(typed)) row.read(typed);
    } catch (error) {
      // Rows may share a parser, so it is the row that says which flag or field is at fault.
      throw error instanceof UserError ? new UserError(error.message, name) : error;
    }
  }
}

/** How the proxy was set up. It is stored in the capture, so it holds no secret. */
export interface ProxySetup {
  /** The address to give to clients, such as `localhost:19092`. */
  listen: string;
  targets: string[];
  options: ProxyOptions;
}
