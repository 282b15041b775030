import * as z from 'zod/mini';
import type { JsonObject } from '../capture/sasl-facts.ts';
import { type Login, login } from '../client-config/login.ts';
import type { ConfigFormat, ConfigProblem } from '../client-config/settings.ts';
import type { TokenDetails } from '../client-config/token-details.ts';
import type { FileKeys } from '../config-files/file-keys.ts';
import type { Finding } from '../diagnosis/findings.ts';
import type { Phrase } from '../options/phrase.ts';
import { type ProxyOptions, proxyOptions } from '../options/proxy-options.ts';
import type { TlsFileOption, TlsFiles } from './tls-files.ts';

const text = z.optional(z.string());

/** What to check, as the user typed it. It holds no secret, so it may be saved. */
export const checkOptions = z.object({
  proxy: proxyOptions,
  /** Without it, no SASL login is tried. */
  login: z.optional(login),
  topic: text,
  group: text,
  /** Writes one marked record to the topic. */
  produce: z.optional(z.boolean()),
  /** Seconds to stay connected, and seconds that each stage may take. */
  hold: text,
  timeout: text,
});

export type CheckOptions = z.infer<typeof checkOptions>;

/** What a check needs to know of the file that its options came from. */
export interface ConfigNotes {
  name: string;
  format: ConfigFormat;
  /** Whose rules it was read by, and what else there is to say of how it was read. */
  reader: string;
  notes: string[];
  /** The file's clients that these options stand for. Empty if it can describe only one. */
  sections: string[];
  /** Those that connect differently, where nothing else will check them. */
  unchecked?: string[];
  keys: FileKeys;
  /** The file's settings for which the check uses others, such as "password". */
  replaced?: string[];
  problems: ConfigProblem[];
  /** Why Kaftap cannot try the file's login. */
  untried?: string;
}

/** All that a check runs on. Only a front makes one, once the user has agreed to its token source. */
export interface CheckPlan extends CheckOptions {
  files: TlsFiles;
  secret?: string;
  tokenDetails?: TokenDetails;
  config?: ConfigNotes;
  /** Goes through the proxy that is running, so that its clients can be compared with the check. */
  joinProxy?: boolean;
}

export type CheckStageId =
  | 'config'
  | 'token'
  | 'tcp'
  | 'tls'
  | 'versions'
  | 'mechanism'
  | 'credentials'
  | 'metadata'
  | 'broker'
  | 'produce'
  | 'consume'
  | 'group'
  | 'session';

/** Its title and summary are printable. Its details are as they came. */
export interface CheckStage {
  stage: CheckStageId;
  title: string;
  state: 'passed' | 'warning' | 'failed' | 'skipped';
  summary: string;
  /** The summary, where it names an option that each front words in its own way. It holds no text from the wire. */
  summaryPhrase?: Phrase;
  /** A login failed that the broker neither accepted nor refused. */
  undecided?: true;
  details?: JsonObject;
  /** The broker's error code, and its message where the response has one. */
  error?: { code: number; name: string; message?: string };
  connection?: number;
}

export interface CheckReport {
  stages: CheckStage[];
  /** What is being waited for. Null once there is a verdict. */
  running: string | null;
  problems: ConfigProblem[];
  findings: Finding[];
  verdict: { ok: boolean; summary: string } | null;
}

/** An imported file as a window may see it: no secret, and no content of a key or store. */
export interface ConfigSummary extends ConfigNotes {
  /** Stands for the file in later calls. */
  id: number;
  proxy: Partial<ProxyOptions>;
  login?: Login;
  hasSecret: boolean;
  /** What its token endpoint would get, such as "the refresh token". */
  sentToEndpoint: string;
  /** The file gives no sign that the application has this client. */
  optional?: boolean;
  /** The file's profiles and the chosen one, and the variables whose values only the user knows. */
  profiles: string[];
  appProfile?: string;
  unresolved: string[];
  /** The client takes its login from a JAAS file, if from anywhere. */
  takesJaasFile: boolean;
  /** The names of the files that it gives for TLS. */
  tlsFiles: Partial<Record<TlsFileOption, string>>;
  /** Its `oauth_cb` does what Kaftap's MSK source does. */
  mskCallback: boolean;
}
