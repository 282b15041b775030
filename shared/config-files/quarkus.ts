// The clients of a Quarkus application: one for each channel, or else the one that `kafka.*` describes.

import keys from '../client-config/generated/keys.json' with { type: 'json' };
import { readJavaProperties } from '../client-config/java-properties.ts';
import { isAboutLogin } from '../client-config/lint.ts';
import { isAboutRegistry } from '../client-config/registry-config.ts';
import { lastOf, Problems, type Setting } from '../client-config/settings.ts';
import {
  asVariable,
  type ConfigFile,
  checkFirstKey,
  configFile,
  DEFAULT_BROKER,
  type DescribedClient,
  type FileKind,
  isYaml,
  type Reading,
  withPrefix,
} from './file-kind.ts';
import { expandPlaceholders } from './placeholders.ts';
import { readYamlProperties } from './yaml-entries.ts';

const CONNECTOR = 'smallrye-kafka';
const CHANNEL = /^mp\.messaging\.(incoming|outgoing)\.("[^"]+"|[^.]+)\./;
/** These take settings from a bean or from the TLS registry. */
const ELSEWHERE = ['kafka-configuration', 'tls-configuration-name'];

function propertiesOf(file: ConfigFile, reading: Reading): Setting[] {
  // In YAML, the key `~` gives its parent a value.
  if (isYaml(file))
    return readYamlProperties(file.text, false).flatMap((all) =>
      all.map((each) => ({ ...each, key: each.key.replace(/\.~$/, '') })),
    );
  const problems = new Problems();
  const all = readJavaProperties(file.bytes, problems, 'utf-8');
  const kafka = all.filter(({ key }) => /kafka\.|mp\.messaging\./.test(key));
  reading.problems.list.push(
    ...problems.list.filter(
      ({ rule, line }) => rule !== 'non-ascii' && kafka.some((each) => each.line === line),
    ),
  );
  checkFirstKey(file, kafka, reading.problems);
  return all;
}

/** Lowest precedence first: plain keys, then each active profile's, then that profile's own file. */
function activeProperties(file: ConfigFile, reading: Reading): Setting[] {
  const all = propertiesOf(file, reading);
  const chosen =
    reading.profile ?? reading.variable('QUARKUS_PROFILE') ?? lastOf(all, 'quarkus.profile')?.value;
  const active = (chosen ?? 'prod').split(',').map((name) => name.trim());
  const profiled = all.flatMap((setting) => {
    const [, names, key] = /^%([^.]+)\.(.*)/.exec(setting.key) ?? [];
    return names && key
      ? { profiles: names.split(','), setting: { ...setting, key, written: setting.key } }
      : [];
  });
  for (const name of profiled.flatMap(({ profiles }) => profiles)) reading.profiles.add(name);
  const ownFiles = active.flatMap((profile) => {
    const name = file.name.replace(/^application(?=\.)/, () => `application-${profile}`);
    const bytes = name !== file.name && /^[\w-]+$/.test(profile) && reading.around.beside(name);
    if (!bytes) return [];
    reading.profiles.add(profile);
    reading.notes.add(`${name} is read too.`);
    return propertiesOf(configFile(name, bytes), reading).map((setting) => ({ ...setting, file: name }));
  });
  if (reading.profiles.size > 0) {
    reading.profiles.add('prod');
    reading.notes.add(`Active profiles: ${active.join(', ')}.`);
  }
  const ofProfile = (name: string): Setting[] =>
    profiled
      .filter(({ profiles }) => profiles.includes(name))
      .toSorted((left, right) => right.profiles.length - left.profiles.length)
      .map(({ setting }) => setting);
  return [...all.filter(({ key }) => !key.startsWith('%')), ...active.flatMap(ofProfile), ...ownFiles];
}

/** A variable wins over the property that it spells, in every profile. */
function withOverrides(properties: Setting[], reading: Reading): Setting[] {
  const channels = properties.flatMap(({ key }) => CHANNEL.exec(key)?.[0] ?? []);
  const prefixes = new Set(['kafka.', `mp.messaging.connector.${CONNECTOR}.`, ...channels]);
  const overrides = [...prefixes]
    .flatMap((prefix) => keys.java.map((key) => prefix + key))
    .flatMap((key) => reading.override(asVariable(key)).map((setting) => ({ ...setting, key })));
  return [...properties, ...overrides];
}

function clients(file: ConfigFile, reading: Reading): DescribedClient[] {
  const properties = withOverrides(activeProperties(file, reading), reading);
  const streams = properties.find(({ key }) =>
    /^(quarkus\.)?kafka-streams\.(bootstrap|security|sasl|ssl)/.test(key),
  );
  if (streams) reading.problems.unjudged('kafka-streams', streams, 'the Streams client is not checked');
  const lookUp = (name: string): string | undefined => lastOf(properties, name)?.value || undefined;
  const client = (name: string, own: Setting[], prefix: string): DescribedClient => {
    // Under `kafka.`, Quarkus lowers the case and reads any other sign as a dot.
    const common = withPrefix(properties, 'kafka.').map((setting) => ({
      ...setting,
      key: setting.key.toLowerCase().replace(/[^a-z\d]/g, '.'),
    }));
    const problems = new Problems();
    const elsewhere = lastOf([...withPrefix(properties, 'kafka.'), ...own], ...ELSEWHERE);
    if (elsewhere)
      problems.unjudged(elsewhere.written ?? elsewhere.key, elsewhere, 'it adds settings from elsewhere');
    const settings = [...common, ...own]
      .filter((setting) => isAboutLogin(setting) || isAboutRegistry(setting))
      .filter((setting, _, all) => setting === lastOf(all, setting.key))
      .map((setting) => ({ ...setting, value: expandPlaceholders(setting.value, lookUp, reading) }));
    const spelt = own.some(({ key }) => /^(sasl|security)\./.test(key)) ? prefix : 'kafka.';
    return { name, settings: [DEFAULT_BROKER, ...settings], spell: (key) => spelt + key, problems };
  };
  const shared = withPrefix(properties, `mp.messaging.connector.${CONNECTOR}.`);
  const channels = [
    ...new Set(properties.flatMap(({ key }) => CHANNEL.exec(key)?.[0] ?? [])),
  ].flatMap<DescribedClient>((prefix) => {
    const [, direction, name = ''] = CHANNEL.exec(prefix) ?? [];
    const own = withPrefix(properties, prefix);
    const value = (key: string): string | undefined => lastOf(own, key)?.value.trim();
    if ((value('connector') ?? CONNECTOR) !== CONNECTOR || value('enabled') === 'false') return [];
    const role = direction === 'incoming' ? 'consumer' : 'producer';
    return { ...client(name.replaceAll('"', ''), [...shared, ...own], prefix), role };
  });
  const all = channels.length > 0 ? channels : [client('kafka', [], 'kafka.')];
  return all.some(({ settings }) => settings.length > 1) ? all : [];
}

export const QUARKUS: FileKind = {
  label: 'Quarkus',
  recognizes: ({ text }) =>
    /^["']?(%[\w,-]+|quarkus|mp|kafka)["']?[.:]/m.test(text) &&
    !/^[ \t]*(bootstrap:[ \t]*\S|\w+_config:)|^(bootstrap\.servers|security\.protocol)\b/m.test(text),
  clients,
};
