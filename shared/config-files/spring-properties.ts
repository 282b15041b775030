// Spring Boot's properties: its relaxed names, and which documents and files the active profiles bring in.
import { readJavaProperties } from '../client-config/java-properties.ts';
import { Problems, type Setting } from '../client-config/settings.ts';
import { type ConfigFile, configFile, isYaml, type Reading } from './file-kind.ts';
import { expandPlaceholders } from './placeholders.ts';
import { readYamlProperties } from './yaml-entries.ts';

export interface Property extends Setting {
  /** The parts of its name. A part in brackets may hold dots. */
  parts: string[];
  /** A list is taken whole from the last document that has it. */
  document: number;
  /** In a variable's name, an underscore may stand for a dash as well as a dot. */
  variable?: boolean;
}

const FILE_NAME = /^application(?:-(.+))?\.(?:properties|ya?ml)$/;
const KAFKA_VARIABLE = /^SPRING_(KAFKA|CLOUD_STREAM|SSL_BUNDLE)_/;
/** Of files with one name, the later wins. */
const EXTENSIONS = ['yaml', 'yml', 'properties'];

function uniform(part: string): string {
  return part.toLowerCase().replace(/[^a-z\d]/g, '');
}

function partsOf(name: string): string[] {
  return [...name.matchAll(/\[([^\]]*)\]|[^.[]+/g)].map(([whole, bracketed]) => bracketed ?? whole);
}

function partsAfter({ parts, variable }: Property, name: string[]): string[] | undefined {
  let at = 0;
  for (const wanted of name) {
    const words = wanted.split('-');
    if (uniform(parts[at] ?? '') === uniform(wanted)) at++;
    else if (variable && words.every((word, index) => parts[at + index] === word)) at += words.length;
    else return undefined;
  }
  return parts.slice(at);
}

/** The properties at and under a name, with that name taken off their parts. */
export function under(properties: readonly Property[], name: string): Property[] {
  const wanted = partsOf(name);
  return properties.flatMap((property) => {
    const parts = partsAfter(property, wanted);
    return parts ? { ...property, parts } : [];
  });
}

export function propertyAt(properties: readonly Property[], name: string): Property | undefined {
  return under(properties, name).findLast(({ parts }) => parts.length === 0);
}

/** A list, whether written with commas or item by item, as one value with commas. */
export function listAt(properties: readonly Property[], name: string): Property | undefined {
  const all = under(properties, name).filter(({ parts }) => /^\d*$/.test(parts.join('.')));
  const last = all.at(-1);
  if (!last?.parts.length) return last;
  const items = all.filter(({ document }) => document === last.document);
  const value = items.map((item) => item.value).join();
  return { ...last, line: items[0]?.line ?? last.line, key: last.key.replace(/\[\d+\]$|_\d+_?$/, ''), value };
}

export function expanded(value: string, properties: readonly Property[], reading: Reading): string {
  const property = (name: string): string | undefined =>
    (properties.findLast(({ key }) => key === name) ?? propertyAt(properties, name))?.value;
  const inContainer = properties.every(({ variable }) => variable);
  return expandPlaceholders(value, property, reading, inContainer);
}

export function variableProperties(variables: readonly Setting[]): Property[] {
  return variables.map((each) => ({
    ...each,
    parts: each.key.toLowerCase().split(/[_.]/),
    document: -1,
    variable: true,
  }));
}

function documentsOf(file: ConfigFile, reading: Reading): Setting[][] {
  if (isYaml(file) || /^spring:\s*$/m.test(file.text)) return readYamlProperties(file.text, true);
  const problems = new Problems();
  const settings = readJavaProperties(file.bytes, problems);
  const kafkaLines = settings.filter(({ key }) => /kafka/i.test(key)).map(({ line }) => line);
  reading.problems.list.push(...problems.list.filter(({ line }) => kafkaLines.includes(line ?? 0)));
  const starts = [
    0,
    ...file.text.split('\n').flatMap((line, at) => (/^[#!]---\s*$/.test(line) ? at + 1 : [])),
  ];
  return starts.map((start, at) =>
    settings.filter(({ line }) => line > start && line < (starts[at + 1] ?? Infinity)),
  );
}

/** Evaluates an expression such as `prod & !(eu | us)`. */
function matchesProfiles(expression: string, active: readonly string[]): boolean {
  const tokens = expression.match(/[()&|!]|[^\s()&|!]+/g)?.slice(0, 200) ?? [];
  const operand = (): boolean => {
    const token = tokens.shift();
    return token === '!' ? !operand() : token === '(' ? group() : active.includes(token ?? '');
  };
  const group = (): boolean => {
    let result = operand();
    for (let sign = tokens.shift(); sign === '&' || sign === '|'; sign = tokens.shift()) {
      const next = operand();
      result = sign === '&' ? result && next : result || next;
    }
    return result;
  };
  return group();
}

function namesIn(list: string | undefined): string[] {
  return (list ?? '').split(',').flatMap((name) => name.trim() || []);
}

function conditionOf(document: readonly Property[]): string[] {
  // Before Spring Boot 2.4, `spring.profiles` was the condition.
  const condition =
    listAt(document, 'spring.config.activate.on-profile') ?? listAt(document, 'spring.profiles');
  return namesIn(condition?.value);
}

function activeProfiles(base: readonly Property[], named: string | undefined, reading: Reading): string[] {
  const list = (name: string): string[] =>
    namesIn(expanded(listAt(base, `spring.profiles.${name}`)?.value ?? '', base, reading));
  const given = namesIn(reading.profile ?? named ?? reading.variable('SPRING_PROFILES_ACTIVE'));
  const chosen = [...list('include'), ...(given.length > 0 ? given : list('active'))];
  const active = new Set(chosen.length > 0 ? chosen : list('default'));
  for (const profile of active) for (const member of list(`group.${profile}`)) active.add(member);
  return active.size > 0 ? [...active] : ['default'];
}

/** Spring refuses these properties whether or not their document is active. */
function checkProfileKeys(document: readonly Property[], ofProfileFile: boolean, problems: Problems): void {
  const old = listAt(document, 'spring.profiles');
  if (old)
    problems.error(
      'misplaced-key',
      old,
      'Spring Boot 3 does not start with spring.profiles. Write it as spring.config.activate.on-profile.',
    );
  if (!ofProfileFile && conditionOf(document).length === 0) return;
  for (const name of ['active', 'include', 'default']) {
    const property = listAt(document, `spring.profiles.${name}`);
    if (property)
      problems.error(
        'misplaced-key',
        property,
        `Since Spring Boot 2.4, the application does not start with spring.profiles.${name} in a profile's own ${ofProfileFile ? 'file' : 'document'}. Move it to the settings that hold for every profile.`,
      );
  }
}

/** The environment wins over every file. */
function overrides(reading: Reading): Property[] {
  if (/kafka/i.test(reading.around.variable('SPRING_APPLICATION_JSON') ?? ''))
    reading.problems.unjudged(
      'SPRING_APPLICATION_JSON',
      undefined,
      'it is set here, and wins over this file',
    );
  const names = reading.around.variableNames?.().filter((name) => KAFKA_VARIABLE.test(name)) ?? [];
  return variableProperties(names.flatMap((name) => reading.override(name)));
}

/** The properties that the application gets, lowest precedence first. */
export function readSpringProperties(file: ConfigFile, reading: Reading): Property[] {
  const [standard, namedProfile] = FILE_NAME.exec(file.name) ?? [];
  let count = 0;
  const read = (source: ConfigFile): Property[][] =>
    documentsOf(source, reading).map((settings) => {
      const common = { document: count++, file: source === file ? undefined : source.name };
      return settings.map((setting) => ({ ...setting, ...common, parts: partsOf(setting.key) }));
    });
  const filesNamed = (stem: string): Property[][] =>
    EXTENSIONS.flatMap((extension) => {
      const name = `${stem}.${extension}`;
      if (name === file.name) return read(file);
      const bytes = standard && reading.around.beside(name);
      if (bytes) reading.notes.add(`${name} is read too.`);
      return bytes ? read(configFile(name, bytes)) : [];
    });

  const base = standard ? filesNamed('application') : read(file);
  const unconditional = base.filter((document) => conditionOf(document).length === 0).flat();
  const active = activeProfiles(unconditional, namedProfile, reading);
  const specific = [...new Set([...active, namedProfile ?? []].flat())].flatMap((profile) => {
    const documents = /^[\w.+@-]+$/.test(profile) ? filesNamed(`application-${profile}`) : [];
    if (documents.length > 0) reading.profiles.add(profile);
    return documents;
  });
  for (const { parts } of under(unconditional, 'spring.profiles.group'))
    if (parts[0]) reading.profiles.add(parts[0]);
  const properties = [...base, ...specific].flatMap((document) => {
    checkProfileKeys(document, !!standard && specific.includes(document), reading.problems);
    const condition = conditionOf(document);
    for (const name of condition.join().match(/[^\s,()&|!]+/g) ?? []) reading.profiles.add(name);
    const platform = propertyAt(document, 'spring.config.activate.on-cloud-platform');
    if (platform) {
      reading.problems.unjudged(
        'spring.config.activate.on-cloud-platform',
        platform,
        'its document is left out',
      );
      return [];
    }
    return condition.length === 0 || condition.some((each) => matchesProfiles(each, active)) ? document : [];
  });
  if (reading.profiles.size > 0 || active[0] !== 'default')
    reading.notes.add(`Active profiles: ${active.join(', ')}.`);
  const imported = listAt(properties, 'spring.config.import');
  if (imported)
    reading.problems.unjudged('spring.config.import', imported, 'what it imports wins over this file');
  return [...properties, ...overrides(reading)];
}
