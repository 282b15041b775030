// Reads a client's configuration file as that client would, into a target, TLS settings and a login. A *setting* is
// a key with its value and line, and a *problem* is a mistake that can be seen without the network. A *recipe* is
// DataHub's word for an ingestion YAML file, whose *sections* configure a consumer and a producer.

import { unquoted } from '../address.ts';
import { toBinaryText } from '../bytes.ts';
import { holdsPassword } from '../secret-text.ts';
import { UserError } from '../user-error.ts';
import { javaTls, librdkafkaTls } from './client-stores.ts';
import type { ClientLogin, ClientTls } from './connection.ts';
import { type JaasFile, withJaasFile } from './jaas-file.ts';
import { javaLogin } from './java-client.ts';
import { javaTrim, readJavaProperties } from './java-properties.ts';
import { readKcatFile } from './kcat-file.ts';
import { type Client, checkKeys, isKnownKey } from './known-keys.ts';
import { librdkafkaLogin } from './librdkafka-client.ts';
import { checkCallbacks, checkValues, isAboutLogin, withoutSwallowed } from './lint.ts';
import { MECHANISMS } from './login.ts';
import { type RegistryConfig, registryOf } from './registry-config.ts';
import {
  type ConfigEnvironment,
  type ConfigFormat,
  type ConfigProblem,
  keyName,
  lastOf,
  Problems,
  type SectionName,
  type Setting,
} from './settings.ts';
import { textsOf } from './token-details.ts';
import { expandDataHubValue, expandJavaValue, holdsVariable, isProvided } from './variables.ts';
import { readYamlFile, type Section } from './yaml-file.ts';

/** It holds secrets: never give it to a window, a file or a log. */
export interface ClientConfig extends ClientLogin {
  format: ConfigFormat;
  /** The section of a DataHub recipe that was read, and the sections that it has. */
  section: SectionName | undefined;
  sections: SectionName[];
  target: string | undefined;
  /** Undefined for a plaintext protocol. */
  tls: ClientTls | undefined;
  registry?: RegistryConfig;
  problems: ConfigProblem[];
  /** Where each setting stands, without its value. */
  origins: Omit<Setting, 'value'>[];
}

export interface ReadingChoices {
  format?: ConfigFormat;
  /** Taken if the file has it. */
  section?: SectionName;
  jaas?: JaasFile;
}

const BYTE_ORDER_MARK = '\xef\xbb\xbf';
const PROTOCOLS = ['PLAINTEXT', 'SSL', 'SASL_PLAINTEXT', 'SASL_SSL'];
const ALL_MECHANISMS = [...MECHANISMS, 'GSSAPI', 'AWS_MSK_IAM'];

/** Detects the format by keys that only one client knows or, failing that, by the file's name. */
function formatOf(name: string, text: string, bytes: Uint8Array): ConfigFormat {
  if (/\.(ya?ml|json)$/i.test(name) || /^\s*\{/.test(text) || /^[ \t]*\w+_config:/m.test(text)) return 'yaml';
  const settings = readJavaProperties(bytes, new Problems()).filter(isAboutLogin);
  const onlyIn = (client: Client, other: Client): number =>
    settings.filter(({ key }) => isKnownKey(client, key) && !isKnownKey(other, key)).length;
  const lead = onlyIn('java', 'librdkafka') - onlyIn('librdkafka', 'java');
  if (/k(afka)?cat|rdkafka/i.test(name)) return 'librdkafka';
  return lead > 0 || (lead === 0 && !/\.conf$/i.test(name)) ? 'java' : 'librdkafka';
}

function readSections(
  format: ConfigFormat,
  bytes: Uint8Array,
  around: ConfigEnvironment,
  problems: Problems,
): Section[] {
  const mapped = (settings: Setting[], change: (value: string) => string): Setting[] =>
    settings.map((setting) => ({ ...setting, value: change(setting.value) }));
  if (format === 'librdkafka') return [{ name: undefined, settings: readKcatFile(bytes, problems) }];
  if (format === 'yaml') {
    return readYamlFile(bytes, problems).map(({ name, settings, registry = [] }) => ({
      name,
      registry: mapped(registry, (value) => expandDataHubValue(value, around)),
      // librdkafka drops the space before a value, and keeps the space after it.
      settings: mapped(settings, (value) => expandDataHubValue(value, around).trimStart()),
    }));
  }
  return [{ name: undefined, settings: asJavaTakesThem(readJavaProperties(bytes, problems), around) }];
}

/** Trimmed, and with the variables of Kafka's config providers expanded. */
export function asJavaTakesThem(given: readonly Setting[], around: ConfigEnvironment): Setting[] {
  const settings = given.map((setting) => ({ ...setting, value: javaTrim(setting.value) }));
  return settings.map((setting) => ({
    ...setting,
    value: javaTrim(expandJavaValue(setting.value, settings, around)),
  }));
}

/** Neither Java nor kcat skips a byte order mark. Kaftap reports it, and reads on as if it were absent. */
function checkByteOrderMark(format: ConfigFormat, settings: Setting[], problems: Problems): void {
  const first = settings.find(({ line }) => line === 1);
  const advice = 'Save it as UTF-8 without the mark.';
  if (format === 'librdkafka') {
    problems.error(
      'byte-order-mark',
      { line: 1 },
      `The file starts with a byte-order mark, so kcat refuses it. ${advice}`,
    );
  } else if (format === 'java' && first) {
    const message = `The file starts with a byte-order mark, so Java does not see ${keyName(first)}. ${advice}`;
    problems[isAboutLogin(first) ? 'error' : 'warning']('byte-order-mark', first, message);
  }
}

/** The allowed value that the text evidently means. Adds a problem if the client would not accept it as written. */
function choiceOf(
  setting: Setting,
  names: string[],
  anyCase: boolean,
  problems: Problems,
): string | undefined {
  const plain = /[\w-]+/.exec(setting.value)?.[0].toUpperCase().replaceAll('-', '_');
  const name = names.find((each) => each.replaceAll('-', '_') === plain);
  if (name !== (anyCase ? setting.value.toUpperCase() : setting.value)) {
    const wanted = name ? `exactly ${name}` : `one of ${names.join(', ')}`;
    problems.error('bad-value', setting, `${setting.key} must be ${wanted}.`);
  }
  return name;
}

function targetOf(client: Client, settings: readonly Setting[]): string | undefined {
  const keys = client === 'java' ? ['bootstrap.servers'] : ['bootstrap.servers', 'metadata.broker.list'];
  const value = unquoted(lastOf(settings, ...keys)?.value.replace(/\s#.*/s, '') ?? '');
  // A value with an equals sign has run into the next line, which may be a secret.
  if (!value || value.includes('=')) return undefined;
  if (client === 'java') return value;
  return value.replace(/[^,\s]+/g, (address) => (/:\d+["']?$/.test(address) ? address : `${address}:9092`));
}

function connectionOf(
  client: Client,
  settings: readonly Setting[],
  problems: Problems,
): ClientLogin & Pick<ClientConfig, 'tls'> {
  const protocolSetting = lastOf(settings, 'security.protocol');
  const protocol = (protocolSetting && choiceOf(protocolSetting, PROTOCOLS, true, problems)) ?? 'PLAINTEXT';
  const tls = protocol.endsWith('SSL')
    ? (client === 'java' ? javaTls : librdkafkaTls)(settings, problems)
    : undefined;
  const unusedTls = !tls && settings.find(({ key }) => /^ssl\..*\.(location|pem|certificates)$/.test(key));
  if (unusedTls)
    problems.warning(
      'tls-unused',
      unusedTls,
      `${keyName(unusedTls)} has no effect, as security.protocol is ${protocol}.`,
    );

  const mechanismSetting = lastOf(
    settings,
    'sasl.mechanism',
    ...(client === 'java' ? [] : ['sasl.mechanisms']),
  );
  if (!protocol.startsWith('SASL')) {
    const unused = mechanismSetting ?? lastOf(settings, 'sasl.jaas.config', 'sasl.username', 'oauth_cb');
    if (unused) {
      const message = `${unused.key} is set, but security.protocol is ${protocolSetting ? protocol : 'not'}, so the client never logs in.`;
      problems.warning(
        'sasl-unused',
        unused,
        `${message} Set security.protocol to SASL_SSL${tls ? '' : ' or SASL_PLAINTEXT'}.`,
      );
    }
    return { tls };
  }
  const mechanism = mechanismSetting ? choiceOf(mechanismSetting, ALL_MECHANISMS, false, problems) : 'GSSAPI';
  if (
    !mechanismSetting &&
    !settings.some(({ key, value }) => key.includes('kerberos') || value.includes('Krb5'))
  ) {
    const message = 'sasl.mechanism is not set, so the client tries GSSAPI (Kerberos). Name the mechanism.';
    problems.error('mechanism-missing', protocolSetting, message);
    return { tls, untried: 'The file names no mechanism' };
  }
  return { tls, ...(client === 'java' ? javaLogin : librdkafkaLogin)(mechanism ?? '', settings, problems) };
}

/** Reads a file as its own client does. It runs nothing and calls nothing that the file names. */
export function readConfig(
  name: string,
  file: Uint8Array,
  around: ConfigEnvironment,
  choices: ReadingChoices = {},
): ClientConfig {
  if (file.includes(0))
    throw new UserError(
      'it is not plain text. If it was saved as UTF-16 ("Unicode"), save it as UTF-8',
      'config',
    );
  const marked = toBinaryText(file.subarray(0, BYTE_ORDER_MARK.length)) === BYTE_ORDER_MARK;
  const bytes = file.subarray(marked ? BYTE_ORDER_MARK.length : 0);
  const format = choices.format ?? formatOf(name, toBinaryText(bytes), bytes);
  const problems = new Problems();
  const sections = readSections(format, bytes, around, problems);
  const chosen = sections.find((section) => section.name === choices.section) ?? sections[0];
  if (!chosen?.settings.some(isAboutLogin))
    throw new UserError(
      'it has no Kafka client settings, such as bootstrap.servers or security.protocol',
      'config',
    );

  if (marked) checkByteOrderMark(format, chosen.settings, problems);
  checkCallbacks(sections, problems);
  return {
    ...judgeSettings(format, chosen.settings, around, choices, problems),
    ...(chosen.registry?.length && { registry: registryOf(chosen.registry, {}) }),
    section: chosen.name,
    sections: [...new Set(sections.flatMap((section) => section.name ?? []))],
  };
}

/** What one client makes of its settings, whichever kind of file they came from. */
export function judgeSettings(
  format: ConfigFormat,
  given: readonly Setting[],
  around: ConfigEnvironment,
  { jaas }: Pick<ReadingChoices, 'jaas'>,
  problems: Problems,
): Omit<ClientConfig, 'section' | 'sections'> {
  const client = format === 'java' ? 'java' : 'librdkafka';
  const own = withoutSwallowed(given, problems);
  const settings = client === 'java' ? withJaasFile(own, jaas, around, problems) : own;
  checkKeys(client, settings, problems);
  checkValues(settings, format !== 'yaml', problems);
  const unexpanded = settings.filter((setting) => isAboutLogin(setting) && holdsVariable(setting.value));
  const provided = unexpanded.filter(({ value }) => client === 'java' && isProvided(value, settings));
  for (const setting of provided)
    problems.unjudged(
      keyName(setting),
      setting,
      'its config provider gives a value that Kaftap cannot get here',
    );
  for (const setting of unexpanded.filter((each) => !provided.includes(each))) {
    const why = format === 'yaml' ? 'that is not set here' : 'that the client does not expand';
    problems.error('unexpanded-variable', setting, `${keyName(setting)} holds a variable ${why}.`);
  }
  const connection = connectionOf(client, settings, problems);
  if (connection.login?.user && holdsPassword(connection.login.user, connection.secret)) {
    const at = lastOf(settings, 'sasl.username', 'sasl.jaas.config');
    problems.error('password-in-user', at, 'The user name holds the password. Give the name alone.');
    connection.login.user = undefined;
  }
  const target = targetOf(client, settings);
  // Kafka's tools take the brokers as a flag beside such a file, so this is no error.
  if (!lastOf(settings, 'bootstrap.servers', 'metadata.broker.list')?.value)
    problems.warning(
      'bootstrap-missing',
      undefined,
      'bootstrap.servers is missing, so the client must be given its brokers elsewhere.',
    );
  // A placeholder is certain to be refused, and a refusal may count towards locking the account.
  const { request, role } = connection.tokenDetails ?? {};
  const others = [connection.login?.user, ...textsOf(request), ...Object.values(role?.keys ?? {})];
  if (connection.login?.token?.kind === 'oidc')
    others.push(connection.login.token.clientId, connection.login.token.endpoint);
  const unusable = others.some((value) => holdsVariable(value ?? ''));
  const placeholder = unusable || holdsVariable(connection.secret ?? '');
  // The user is asked for a secret that only the application's config provider can give.
  const asked = !unusable && provided.length > 0 && isProvided(connection.secret ?? '', settings);
  return {
    format,
    origins: settings
      .filter(({ key }) => isKnownKey(client, key))
      .map(({ key, line, written, file }) => ({ key, line, written, file })),
    target: holdsVariable(target ?? '') ? undefined : target,
    ...connection,
    registry: registryOf(
      settings,
      placeholder ? {} : { user: connection.login?.user, secret: connection.secret },
    ),
    ...(placeholder && {
      secret: undefined,
      untried: asked ? undefined : 'The credentials are a placeholder',
    }),
    ...(unusable &&
      connection.tokenDetails && { login: { mechanism: 'OAUTHBEARER' }, tokenDetails: undefined }),
    problems: problems.list.toSorted((left, right) => (left.line ?? 0) - (right.line ?? 0)),
  };
}
