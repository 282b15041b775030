// Reads any configuration file into the clients that it describes. `file-kind.ts` explains the terms.
import keys from '../client-config/generated/keys.json' with { type: 'json' };
import type { JaasFile } from '../client-config/jaas-file.ts';
import { isAboutLogin } from '../client-config/lint.ts';
import {
  asJavaTakesThem,
  type ClientConfig,
  judgeSettings,
  readConfig,
} from '../client-config/read-config.ts';
import {
  CONFIG_FORMATS,
  type ConfigFormat,
  type ConfigProblem,
  lastOf,
  Problems,
  type Setting,
} from '../client-config/settings.ts';
import { holdsVariable } from '../client-config/variables.ts';
import { listed } from '../format.ts';
import { UserError } from '../user-error.ts';
import { COMPOSE } from './compose.ts';
import { CONNECT } from './connect.ts';
import { ENV_FILE, STRAY_DOLLAR } from './env-file.ts';
import { type FileKeys, withFileKeys } from './file-keys.ts';
import {
  type ClientRole,
  configFile,
  DEFAULT_BROKER,
  type DescribedClient,
  type FileKind,
  type FileKindName,
  Reading,
  type Surroundings,
} from './file-kind.ts';
import { KUBERNETES } from './kubernetes.ts';
import { QUARKUS } from './quarkus.ts';
import { SPRING } from './spring.ts';

/** The first that recognizes a file reads it. */
const KINDS: Record<FileKindName, FileKind> = {
  kubernetes: KUBERNETES,
  compose: COMPOSE,
  spring: SPRING,
  env: ENV_FILE,
  connect: CONNECT,
  quarkus: QUARKUS,
};
const PLAIN_READERS = { java: 'the Java client', librdkafka: 'kcat', yaml: 'DataHub and librdkafka' };
const MAX_CLIENTS = 200;

export interface FileChoices {
  format?: ConfigFormat | FileKindName;
  appProfile?: string;
  jaas?: JaasFile;
}

/** It holds secrets: never give it to a window, a file or a log. */
export interface FileClient extends Omit<ClientConfig, 'section' | 'sections' | 'origins'> {
  /** Absent from a file that can describe only one client. */
  section?: string;
  role?: ClientRole;
  optional?: boolean;
  /** Whose rules the file was read by. */
  reader: string;
  keys: FileKeys;
  /** How the file was read: its profiles, its defaults, the variables taken. */
  notes: string[];
  /** The file's profiles, and the variables whose values only the user knows. */
  profiles: string[];
  unresolved: string[];
}

function isOverride({ line, written }: Pick<Setting, 'line' | 'written'>): boolean {
  return line === 0 && written !== undefined;
}

function overrideNote(settings: readonly Setting[]): string[] {
  const names = settings
    .filter((each) => isOverride(each) && isAboutLogin(each))
    .flatMap(({ written }) => written ?? []);
  return names.length > 0
    ? [
        `Kaftap's environment wins over the file, as the application's would: ${listed([...new Set(names)], 20)}.`,
      ]
    : [];
}

function keysOf(origins: ClientConfig['origins'], spell: (key: string) => string): FileKeys {
  const absent = keys.java
    .concat(keys.librdkafka)
    .filter((key) => isAboutLogin({ key, value: '', line: 0 }) && spell(key) !== key);
  const present = origins.filter((origin) => origin.line > 0 || isOverride(origin));
  return Object.fromEntries([
    ...absent.map((key) => [key, { written: spell(key) }]),
    ...present.map(({ key, written = key, line, file }) => [key, { written, line, file }]),
  ]);
}

function plainClients(
  name: string,
  bytes: Uint8Array,
  around: Surroundings,
  { format, jaas }: FileChoices,
): FileClient[] {
  const choices = { format: CONFIG_FORMATS.find((each) => each === format), jaas };
  const first = readConfig(name, bytes, around, choices);
  const others = first.sections.filter((section) => section !== first.section);
  return [first, ...others.map((section) => readConfig(name, bytes, around, { ...choices, section }))].map(
    ({ origins, sections: _, ...config }) => {
      const fileKeys = keysOf(origins, (key) => key);
      return {
        ...config,
        role: config.section,
        reader: PLAIN_READERS[config.format],
        keys: fileKeys,
        problems: config.problems.map((problem) => ({
          ...problem,
          message: withFileKeys(problem.message, fileKeys),
        })),
        notes: jaasNote(origins),
        profiles: [],
        unresolved: [],
      };
    },
  );
}

function jaasNote(origins: ClientConfig['origins']): string[] {
  return origins.flatMap(({ written, file }) =>
    written === 'KafkaClient' ? `The login is taken from ${file}.` : [],
  );
}

function unresolvedProblem(setting: Setting, name: string): ConfigProblem {
  const message =
    name === STRAY_DOLLAR
      ? `${setting.key} has a $ that Compose takes for an unset variable, and drops with the word after it. Write $$ for a dollar sign.`
      : `${setting.key} needs ${name}, which is not set here. Give Kaftap the value that the application gets.`;
  return { rule: 'unexpanded-variable', severity: 'error', line: setting.line, file: setting.file, message };
}

function judged(
  client: DescribedClient,
  reader: string,
  reading: Reading,
  jaas: JaasFile | undefined,
): FileClient {
  const { format = 'java', around = reading.around } = client;
  const winners = client.settings.filter((setting, _, all) => setting === lastOf(all, setting.key));
  const settings = format === 'java' ? asJavaTakesThem(winners, around) : winners;
  const { origins, ...config } = judgeSettings(format, settings, around, { jaas }, new Problems());
  const open = settings
    .filter(isAboutLogin)
    .flatMap((setting) =>
      [...reading.unresolved]
        .filter((name) => setting.value.includes(`\${${name}}`))
        .map((name) => ({ setting, name })),
    );
  const unresolved = [...new Set(open.map(({ name }) => name))].filter((name) => name !== STRAY_DOLLAR);
  const loginOpen = open.some(({ setting }) => /^(sasl|security)\./.test(setting.key));
  const fileKeys = keysOf(origins, client.spell);
  const problems = [
    ...open.map(({ setting, name }) => unresolvedProblem(setting, name)),
    // What else seems wrong with a setting may be no more than its missing value.
    ...config.problems
      .filter(({ rule }) => !client.opensStores || rule !== 'tls-store')
      .filter(
        ({ line, file }) => !open.some(({ setting }) => setting.line === line && setting.file === file),
      ),
    ...(client.problems?.list ?? []),
    ...reading.problems.list,
  ].map((problem) => ({
    ...problem,
    line: problem.line || null,
    message: withFileKeys(problem.message, fileKeys),
  }));
  const defaulted = winners.includes(DEFAULT_BROKER);
  const otherProfiles = reading.profile === undefined && reading.profiles.size > 0;
  return {
    ...config,
    ...(loginOpen && {
      login: config.login && {
        ...config.login,
        user: holdsVariable(config.login.user ?? '') ? undefined : config.login.user,
        token: undefined,
      },
      secret: undefined,
      tokenDetails: undefined,
      untried: 'The login depends on a variable that is not set',
    }),
    tls: config.tls && client.opensStores ? { ...config.tls, uses: [] } : config.tls,
    section: client.name,
    role: client.role,
    optional: client.optional,
    reader,
    keys: fileKeys,
    problems: problems.toSorted((left, right) => (left.line ?? 0) - (right.line ?? 0)),
    notes: [
      ...reading.notes,
      ...overrideNote(winners),
      ...(otherProfiles ? [`The file has the profiles ${listed([...reading.profiles], 20)}.`] : []),
      ...(reading.resolved.size > 0
        ? [`From Kaftap's environment or from you: ${listed([...reading.resolved], 20)}.`]
        : []),
      ...(defaulted
        ? [`${client.spell(DEFAULT_BROKER.key)} is not set, so the application uses ${DEFAULT_BROKER.value}.`]
        : []),
      ...jaasNote(origins),
    ],
    profiles: [...reading.profiles],
    unresolved,
  };
}

/** Stands for the clients that only a profile would show. */
function awaitingProfile(reader: string, reading: Reading): FileClient {
  const profiles = [...reading.profiles];
  const message = `The active profiles have no Kafka settings. Choose among ${listed(profiles, 20)}.`;
  return {
    format: 'java',
    target: undefined,
    tls: undefined,
    untried: 'No profile is chosen',
    problems: [{ rule: 'profile-needed', severity: 'error', line: null, message }],
    reader,
    keys: {},
    notes: [...reading.notes],
    profiles,
    unresolved: [],
  };
}

/** Runs nothing and calls nothing that the file names. There is at least one client. */
export function readClients(
  name: string,
  bytes: Uint8Array,
  around: Surroundings,
  choices: FileChoices = {},
): FileClient[] {
  const { format, appProfile, jaas } = choices;
  const file = configFile(name, bytes);
  if (/^\s*KafkaClient\s*\{/m.test(file.text) && !/sasl\.jaas\.config|security\.protocol/.test(file.text))
    throw new UserError(
      "it is a JAAS file. Import the client's settings, and give this as their JAAS file",
      'config',
    );
  const found = Object.entries(KINDS).find(([kindName, each]) =>
    format ? kindName === format : each.recognizes(file),
  );
  const reading = new Reading(around, appProfile, jaas !== undefined);
  const kind = bytes.includes(0) ? undefined : found?.[1];
  const described = kind?.clients(file, reading) ?? [];
  const plain = kind ? undefined : plainClients(name, bytes, around, choices);
  const profiles = [...reading.profiles];
  if (appProfile?.split(',').every((each) => !['default', ...profiles].includes(each.trim())))
    throw new UserError(
      `it has no such profile${profiles.length > 0 ? `, only ${listed(profiles, 20)}` : ''}`,
      'appProfile',
    );
  if (!kind) return plain ?? [];
  if (described.length > MAX_CLIENTS)
    throw new UserError(`it describes more than ${MAX_CLIENTS} clients`, 'config');
  if (described.length === 0 && profiles.length > 0) return [awaitingProfile(kind.label, reading)];
  if (described.length === 0)
    throw new UserError(
      `by the rules of ${kind.label}, it has no Kafka client settings, such as the brokers or the security protocol`,
      'config',
    );
  return described.map((client, at) => {
    const earlier = described.slice(0, at).filter((other) => other.name === client.name).length;
    return judged(
      earlier > 0 ? { ...client, name: `${client.name}-${earlier + 1}` } : client,
      kind.label,
      reading,
      jaas,
    );
  });
}
