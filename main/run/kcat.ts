// kcat has no hook, but its settings are all in its arguments and files. So it gets a proxy from them, as
// librdkafka's other clients do.
import { existsSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { parseArgs } from 'node:util';
import { readKcatFile } from '../../shared/client-config/kcat-file.ts';
import { BOOTSTRAP_KEYS } from '../../shared/client-config/librdkafka-proxy.ts';
import { Problems } from '../../shared/client-config/settings.ts';
import type { ProxyAnswer } from '../../shared/hooks/messages.ts';
import type { Invocation } from './target-address.ts';

type Pair = [key: string, value: string];

/** The options of kcat 1.7 that take a value. */
const WITH_VALUE = Object.fromEntries(
  [...'GtpbzoDKkHdFXcfsrm'].map((short) => [short, { type: 'string', short } as const]),
);

export interface KcatSettings {
  /** In the order in which kcat applies them. */
  settings: Pair[];
  /** Those of them that stand in a file, from which Kaftap cannot remove them. */
  inFiles: string[];
  /** The command, with its settings changed. PEM is written to files in `folder`, as anyone may read arguments. */
  changed(changes: NonNullable<ProxyAnswer['changes']>, folder: string): string[];
}

export function isKcat([file = '']: string[]): boolean {
  return /^k(afka)?cat(\.exe)?$/i.test(basename(file));
}

/** The file that kcat reads without `-F`. */
function defaultFile({ KCAT_CONFIG, KAFKACAT_CONFIG, HOME }: NodeJS.ProcessEnv): string | undefined {
  const usual = HOME ? ['kcat.conf', 'kafkacat.conf'].map((name) => join(HOME, '.config', name)) : [];
  return KCAT_CONFIG || KAFKACAT_CONFIG || usual.find((path) => existsSync(path));
}

function settingsIn(path: string): Pair[] {
  // A pipe, as from `-F <(…)`, can be read only once, and that is kcat's right.
  if (!statSync(path).isFile()) throw new Error('Not a regular file');
  return readKcatFile(readFileSync(path), new Problems()).map(({ key, value }) => [key, value]);
}

function pairOf(text: string): Pair {
  const [key = '', ...value] = text.split('=');
  return [key, value.join('=').trimStart()];
}

/** Throws if a file of settings cannot be read. */
export function readKcat({ command: [file = '', ...args], env }: Invocation): KcatSettings {
  const { tokens } = parseArgs({ args, options: WITH_VALUE, strict: false, tokens: true });
  const given = tokens.flatMap((token) =>
    token.kind === 'option' && /^[bFX]$/.test(token.name) && token.value !== undefined
      ? { name: token.name, value: token.value, last: token.index + (token.inlineValue ? 0 : 1) }
      : [],
  );
  const implied = given.some(({ name }) => name === 'F') ? undefined : defaultFile(env);
  const fromFiles = new Map(
    given.map((option) => [option, option.name === 'F' ? settingsIn(option.value) : []]),
  );
  const impliedSettings = implied === undefined ? [] : settingsIn(implied);
  const settings = [
    ...given.flatMap((option) =>
      option.name === 'X' ? [pairOf(option.value)] : (fromFiles.get(option) ?? []),
    ),
    ...impliedSettings,
    ...given.flatMap(({ name, value }): Pair[] => (name === 'b' ? [['metadata.broker.list', value]] : [])),
  ];
  return {
    settings,
    inFiles: [...fromFiles.values(), impliedSettings].flat().map(([key]) => key),
    changed({ set, remove }, folder) {
      const words = [...args];
      for (const { name, value, last } of given) {
        // The option may share its word with others, so one that must go is made harmless instead.
        if (name === 'X' && remove.includes(pairOf(value)[0]))
          words[last] = `${args[last]?.slice(0, -value.length)}bootstrap.servers=${set['bootstrap.servers']}`;
      }
      const added = Object.entries(set).flatMap(([key, value]) => {
        if (BOOTSTRAP_KEYS.includes(key)) return ['-b', value];
        if (!key.endsWith('.pem')) return ['-X', `${key}=${value}`];
        writeFileSync(join(folder, key), value, { mode: 0o600 });
        return ['-X', `${key.replace(/pem$/, 'location')}=${join(folder, key)}`];
      });
      // Unless it is named, the default file is read last, and would undo these.
      words.splice(
        (given.at(-1)?.last ?? -1) + 1,
        0,
        ...(implied === undefined ? [] : ['-F', implied]),
        ...added,
      );
      return [file, ...words];
    },
  };
}
