// The clients that a set of environment variables describes. Each setting's key is a variable's name here.
import { JVM_OPTION_VARIABLES } from '../client-config/jaas-file.ts';
import { isKnownKey } from '../client-config/known-keys.ts';
import { isAboutLogin } from '../client-config/lint.ts';
import { isMechanism } from '../client-config/login.ts';
import { lastOf, Problems, type Setting } from '../client-config/settings.ts';
import { listed } from '../format.ts';
import { connectClients } from './connect.ts';
import { asVariable, type DescribedClient, type Reading, withPrefix } from './file-kind.ts';
import { springClients } from './spring.ts';
import { variableProperties } from './spring-properties.ts';

export interface Container {
  /** Undefined for a `.env` file. */
  name?: string;
  variables: Setting[];
  /** Where a path in the container is on this machine. */
  hostPath?(path: string): string;
}

const BROKER = /^KAFKA_(CFG_)?((ADVERTISED_)?LISTENERS|PROCESS_ROLES)$/;
const MAX_LISTED = 20;
/** Spellings that applications commonly give to a setting, after `KAFKA_`. */
const USUAL_NAMES: [RegExp, string][] = [
  [/^(bootstrap(\.?servers?)?|brokers?|broker\.?connect)$/, 'bootstrap.servers'],
  [/^(sasl\.)?user(name)?$/, 'sasl.username'],
  [/^password$/, 'sasl.password'],
  [/^ssl\.truststore(location|password)$/, 'ssl.truststore.$1'],
];

/** The rule of Kafka's and Confluent's images: `_` is a dot, `__` an underscore and `___` a dash. */
function dotted(variables: readonly Setting[], prefix: string): Setting[] {
  return withPrefix(variables, prefix).map((setting) => ({
    ...setting,
    key: setting.key.toLowerCase().replace(/_{1,3}/g, ({ length }) => '._-'.charAt(length - 1)),
  }));
}

function kafkaSettings(variables: readonly Setting[], prefix: string): Setting[] {
  return dotted(variables, prefix)
    .map((setting) => {
      const key = setting.key.replace(/^properties\./, '');
      const usual = USUAL_NAMES.find(([pattern]) => pattern.test(key));
      return { ...setting, key: usual ? key.replace(...usual) : key };
    })
    .filter(
      (setting) =>
        isAboutLogin(setting) && (isKnownKey('java', setting.key) || isKnownKey('librdkafka', setting.key)),
    );
}

/** Kafka UI's `KAFKA_CLUSTERS_0_…`. */
function clusterClients(variables: readonly Setting[]): DescribedClient[] {
  const numbers = new Set(variables.flatMap(({ key }) => /^KAFKA_CLUSTERS_(\d+)_/.exec(key)?.[1] ?? []));
  return [...numbers].map((number) => {
    const prefix = `KAFKA_CLUSTERS_${number}_`;
    return {
      name: `cluster-${number}`,
      settings: kafkaSettings(variables, prefix),
      spell: (key) => prefix + (key === 'bootstrap.servers' ? 'BOOTSTRAPSERVERS' : `PROPERTIES_${key}`),
    };
  });
}

/** No library reads `KAFKA_…` by itself, so the keys tell which client the application hands them to. */
function plainClient(variables: readonly Setting[], reading: Reading): DescribedClient[] {
  const all = kafkaSettings(variables, 'KAFKA_');
  if (all.length === 0) return [];
  const onlyJava = all.some(({ key }) => !isKnownKey('librdkafka', key));
  const onlyLibrdkafka = all.some(({ key }) => !isKnownKey('java', key));
  const client = onlyLibrdkafka && !onlyJava ? 'librdkafka' : 'java';
  reading.notes.add(
    `The application decides what KAFKA_ variables mean. Kaftap reads them as settings of ${client === 'java' ? 'the Java client' : client}.`,
  );
  const prefix = all.some(({ written }) => written?.startsWith('KAFKA_PROPERTIES_'))
    ? 'KAFKA_PROPERTIES_'
    : 'KAFKA_';
  const problems = new Problems();
  const settings = all.flatMap((setting) => {
    if (!isKnownKey(client, setting.key)) return [];
    const capitals = setting.value.toUpperCase();
    if (!/^sasl\.mechanisms?$/.test(setting.key) || !isMechanism(capitals) || capitals === setting.value)
      return setting;
    problems.unjudged(
      setting.written ?? setting.key,
      setting,
      'KafkaJS takes lower case, but Java and librdkafka need capitals',
    );
    return { ...setting, value: capitals };
  });
  return [
    {
      name: 'kafka',
      format: client === 'java' ? undefined : client,
      settings,
      problems,
      spell: (key) => prefix + key,
    },
  ];
}

function noteVariables({ name, variables }: Container, clients: DescribedClient[], reading: Reading): void {
  const used = clients.flatMap(({ settings }) =>
    settings.filter(isAboutLogin).flatMap(({ written }) => written ?? []),
  );
  const names = [...new Set(variables.map(({ key }) => key))];
  const taken = names.filter(
    (each) =>
      used.some(
        (written) => each === written || (/JAAS$|SERVERS$/.test(written) && each.startsWith(`${written}_`)),
      ) ||
      (JVM_OPTION_VARIABLES.includes(each) && lastOf(variables, each)?.value.includes('auth.login.config')),
  );
  // A stray line of a secret can look like a variable, so only names that concern Kafka are repeated.
  const left = names.filter(
    (each) => !taken.includes(each) && /^\w*KAFKA|^(SPRING|CONNECT|MP_MESSAGING)_/.test(each),
  );
  const others = names.length - taken.length - left.length;
  const from = name ? ` from ${name}` : '';
  reading.notes.add(`Taken${from}: ${listed(taken, MAX_LISTED)}.`);
  const notTaken = [
    ...left.slice(0, MAX_LISTED),
    ...(others > 0 || left.length > MAX_LISTED
      ? [`${others + Math.max(0, left.length - MAX_LISTED)} more`]
      : []),
  ];
  if (left.length > 0) reading.notes.add(`Not taken${from}: ${listed(notTaken, MAX_LISTED + 1)}.`);
}

export function environmentClients(container: Container, reading: Reading): DescribedClient[] {
  const { name, variables, hostPath = (path: string): string => path } = container;
  if (variables.some(({ key }) => BROKER.test(key))) {
    reading.notes.add(`${name ?? 'This'} is a broker, and is left out.`);
    return [];
  }
  const framework = [
    ...springClients(variableProperties(variables), reading),
    ...connectClients(dotted(variables, 'CONNECT_')).map((client) => ({
      ...client,
      spell: (key: string) => `CONNECT_${client.spell(key)}`,
    })),
    ...clusterClients(variables),
  ];
  // Beside a framework's variables, `KAFKA_…` are usually what its placeholders refer to.
  const clients = framework.length > 0 ? framework : plainClient(variables, reading);
  if (clients.length > 0) noteVariables(container, clients, reading);
  return clients.map((client) => ({
    ...client,
    name: !name ? client.name : clients.length === 1 ? name : `${name}/${client.name}`,
    settings: client.settings.map((setting) =>
      setting.key.endsWith('.location') ? { ...setting, value: hostPath(setting.value) } : setting,
    ),
    spell: (key) => asVariable(client.spell(key)),
    around: {
      variable: (variable) => lastOf(variables, variable)?.value,
      file: (path) => reading.around.file(hostPath(path)),
    },
  }));
}
