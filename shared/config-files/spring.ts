// The clients of a Spring Boot application, as its KafkaProperties and Spring Cloud Stream's binder set them up.

import { isAboutLogin } from '../client-config/lint.ts';
import { isAboutRegistry } from '../client-config/registry-config.ts';
import { lastOf, Problems, type Setting } from '../client-config/settings.ts';
import {
  asVariable,
  DEFAULT_BROKER,
  type DescribedClient,
  type FileKind,
  type Reading,
} from './file-kind.ts';
import {
  expanded,
  listAt,
  type Property,
  propertyAt,
  readSpringProperties,
  under,
} from './spring-properties.ts';
import { type SpringScope, SSL_NAMES, sslSettings } from './spring-ssl.ts';

const SECTIONS = ['producer', 'consumer', 'admin', 'streams'] as const;
type Section = (typeof SECTIONS)[number];

/** Other properties that show that the application has such a client. */
const SIGNS: Partial<Record<Section, string>> = { producer: 'template', consumer: 'listener' };
const KERBEROS_MODULE = 'com.sun.security.auth.module.Krb5LoginModule';
const COMMON_NAMES: Record<string, string> = {
  'bootstrap.servers': 'bootstrap-servers',
  'security.protocol': 'security.protocol',
};

function scopeOf(properties: Property[], reading: Reading): SpringScope {
  const setting = (key: string, property: Property | undefined): Setting[] => {
    if (!property) return [];
    const { key: written, value, line, file } = property;
    return [{ key, written, line, file, value: expanded(value, properties, reading) }];
  };
  return { properties, reading, problems: new Problems(), setting };
}

/** A map of Kafka's own keys. Only those that bear on a login or a registry are taken, so no other variable is asked for. */
function mapAt(name: string, scope: SpringScope): Setting[] {
  return under(scope.properties, name).flatMap((property) => {
    const key = property.parts.join('.');
    const isTaken = /^(bootstrap|security|sasl|ssl|config\.providers)/i.test(key) || isAboutRegistry({ key });
    return isTaken ? scope.setting(key, property) : [];
  });
}

/** The login that Spring installs for the whole JVM. A client's own `sasl.jaas.config` wins over it, as does a JAAS file. */
function jaasAt(name: string, scope: SpringScope): Setting[] {
  const jaas = under(scope.properties, name);
  const [first] = jaas;
  if (!first || scope.reading.hasJaasFile) return [];
  const [module] = scope.setting('module', propertyAt(jaas, 'login-module'));
  const options = under(jaas, 'options')
    .flatMap((option) => scope.setting(option.parts.join('.'), option))
    .map(({ key, value }) => `"${key}"="${value.replace(/["\\]/g, '\\$&')}"`);
  const value = `${module?.value.trim() ?? KERBEROS_MODULE} required ${options.join(' ')};`;
  const written = first.variable ? asVariable(name) : name;
  return [{ key: 'sasl.jaas.config', written, value, line: first.line, file: first.file }];
}

function checkPlacement(prefix: string, { properties, problems }: SpringScope): void {
  for (const property of under(properties, prefix)) {
    const key = property.parts.join('.');
    const bound = ['security.protocol', 'bootstrap-servers', ...SSL_NAMES.map((name) => `ssl.${name}`)];
    if (
      !/^(sasl|ssl|security|bootstrap)[a-z.-]*$/.test(key) ||
      bound.some((name) => listAt([property], name))
    )
      continue;
    const right = key.startsWith('bootstrap')
      ? `${prefix}.bootstrap-servers`
      : `${prefix}.properties.${key.replaceAll('-', '.')}`;
    const advice = property.variable ? asVariable(right) : right;
    problems.warning('misplaced-key', property, `Spring ignores ${property.key}. Write it as ${advice}.`);
  }
}

function bootSettings(section: Section, scope: SpringScope): Setting[] {
  const { properties, problems } = scope;
  const [enabled] = scope.setting('enabled', propertyAt(properties, 'spring.kafka.jaas.enabled'));
  const jaas = jaasAt('spring.kafka.jaas', scope);
  const installed = /^(true|on|yes|1)$/i.test(enabled?.value.trim() ?? '');
  if (jaas[0] && !enabled)
    problems.warning(
      'misplaced-key',
      jaas[0],
      'Spring ignores spring.kafka.jaas until spring.kafka.jaas.enabled is true.',
    );
  let bundle: Setting[] | undefined;
  const settings = ['spring.kafka', `spring.kafka.${section}`].flatMap((prefix) => {
    checkPlacement(prefix, scope);
    const ssl = sslSettings(under(properties, `${prefix}.ssl`), scope);
    if (ssl.bundled) bundle = ssl.settings;
    const own = mapAt(`${prefix}.properties`, scope);
    const servers = lastOf(own, 'bootstrap.servers');
    if (servers)
      problems.warning(
        'misplaced-key',
        servers,
        `Since Spring Boot 3.1, ${servers.written} is ignored. Use bootstrap-servers, outside properties.`,
      );
    return [
      ...(prefix.endsWith('.admin')
        ? []
        : scope.setting('bootstrap.servers', listAt(properties, `${prefix}.bootstrap-servers`))),
      ...ssl.settings,
      ...scope.setting('security.protocol', propertyAt(properties, `${prefix}.security.protocol`)),
      ...own.filter(({ key }) => key !== 'bootstrap.servers'),
    ];
  });
  scope.bundled = bundle !== undefined;
  const kept = bundle
    ? [...settings.filter(({ key }) => !/^ssl\.(key|trust)/.test(key)), ...bundle]
    : settings;
  return [DEFAULT_BROKER, ...(installed ? jaas : []), ...kept];
}

function bootClients(properties: Property[], reading: Reading): DescribedClient[] {
  const has = (name: string | undefined): boolean =>
    !!name && under(properties, `spring.kafka.${name}`).length > 0;
  const mentioned = SECTIONS.filter((section) => has(section) || has(SIGNS[section]));
  const used: readonly Section[] = mentioned.some((section) => section !== 'admin')
    ? mentioned
    : ['producer', 'consumer', ...mentioned];
  return SECTIONS.map((section) => {
    const scope = scopeOf(properties, reading);
    const ownLogin = ['properties.sasl', 'properties.security', 'security'].some((name) =>
      has(`${section}.${name}`),
    );
    const prefix = ownLogin ? `spring.kafka.${section}` : 'spring.kafka';
    return {
      name: section,
      role: section === 'producer' ? section : section === 'admin' ? undefined : 'consumer',
      optional: !used.includes(section),
      settings: bootSettings(section, scope),
      spell: (key) => `${prefix}.${COMMON_NAMES[key] ?? `properties.${key}`}`,
      problems: scope.problems,
      opensStores: scope.bundled,
    };
  });
}

function binderClients(
  name: string,
  prefix: string,
  properties: Property[],
  reading: Reading,
): DescribedClient[] {
  const roles = ['producer', 'consumer'] as const;
  const bindings = prefix.replace(/binder$/, 'bindings');
  const plain = roles.map((role) => ({
    name: `${name}-${role}`,
    role,
    map: `${prefix}.configuration`,
    binding: false,
  }));
  // A binding is a client of its own only if it has settings of its own for the login.
  const special = [...new Set(under(properties, bindings).flatMap(({ parts }) => parts[0] ?? []))]
    .filter((binding) =>
      [undefined, name].includes(
        propertyAt(properties, `spring.cloud.stream.bindings[${binding}].binder`)?.value,
      ),
    )
    .flatMap((binding) =>
      roles.map((role) => ({
        name: binding,
        role,
        map: `${bindings}.${binding}.${role}.configuration`,
        binding: true,
      })),
    )
    .filter(({ map }) => mapAt(map, scopeOf(properties, reading)).length > 0);
  return [...plain, ...special].map(({ name: client, role, map, binding }) => {
    const scope = scopeOf(properties, reading);
    const [port] = scope.setting('port', propertyAt(properties, `${prefix}.default-broker-port`));
    const withPort = (host: string): string =>
      /:|\$\{/.test(host) ? host : `${host}:${port?.value ?? 9092}`;
    const brokers = scope
      .setting('bootstrap.servers', listAt(properties, `${prefix}.brokers`))
      .map((setting) => ({ ...setting, value: setting.value.replace(/[^,\s]+/g, withPort) }));
    const own = [...mapAt(`${prefix}.configuration`, scope), ...mapAt(`${prefix}.${role}-properties`, scope)];
    return {
      name: client,
      role,
      settings: [
        ...jaasAt(`${prefix}.jaas`, scope),
        ...bootSettings(prefix.includes('.streams.') ? 'streams' : role, scope),
        ...own.map((setting) => ({
          ...setting,
          value: setting.key.endsWith('.location')
            ? setting.value.replace(/^classpath:\/?/, '')
            : setting.value,
        })),
        // The binder takes its own default for no choice at all.
        ...brokers.filter(({ value }) => value !== DEFAULT_BROKER.value),
        ...(binding ? mapAt(map, scope) : []),
      ],
      spell: (key) => (key === 'bootstrap.servers' ? `${prefix}.brokers` : `${map}.${key}`),
      problems: scope.problems,
      opensStores: scope.bundled,
    };
  });
}

function binders(properties: Property[], reading: Reading): DescribedClient[] {
  const [kafka, streams] = ['spring.cloud.stream.kafka.binder', 'spring.cloud.stream.kafka.streams.binder'];
  const declared = under(properties, 'spring.cloud.stream.binders');
  const named = [...new Set(declared.flatMap(({ parts }) => parts[0] ?? []))].flatMap((name) => {
    const type = propertyAt(declared, `[${name}].type`)?.value.trim() ?? '';
    if (!/^k(afka|stream|table)/.test(type)) return [];
    const own = [...properties, ...under(declared, `[${name}].environment`)];
    return binderClients(name, type === 'kafka' ? kafka : streams, own, reading).map((client) => ({
      ...client,
      spell: (key: string) => `spring.cloud.stream.binders.${name}.environment.${client.spell(key)}`,
    }));
  });
  if (named.length > 0) return named;
  return Object.entries({ binder: kafka, 'streams-binder': streams }).flatMap(([name, prefix]) =>
    under(properties, prefix).length > 0 ? binderClients(name, prefix, properties, reading) : [],
  );
}

export function springClients(properties: Property[], reading: Reading): DescribedClient[] {
  const bound = binders(properties, reading);
  const boot = under(properties, 'spring.kafka').length > 0 ? bootClients(properties, reading) : [];
  // Beside a binder, `spring.kafka` may be no more than the binder's defaults.
  const all = [
    ...bound,
    ...boot.map((client) => ({ ...client, optional: client.optional || bound.length > 0 })),
  ];
  const configured = ({ settings, problems }: DescribedClient): boolean =>
    settings.some((setting) => setting !== DEFAULT_BROKER && isAboutLogin(setting)) ||
    !!problems?.list.length;
  return all.some(configured) ? all : [];
}

export const SPRING: FileKind = {
  label: 'Spring Boot',
  recognizes: ({ text }) => /^["']?spring["']?[ \t]*[:.]|^[ \t]+spring\.[^\s:]+[ \t]*=/im.test(text),
  clients: (file, reading) => springClients(readSpringProperties(file, reading), reading),
};
