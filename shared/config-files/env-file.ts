// A `.env` file, with the quotes, comments and variables that Docker Compose allows in one.
import { lastOf, type Setting } from '../client-config/settings.ts';
import { environmentClients } from './environment.ts';
import { type ConfigFile, type FileKind, isYaml, type Reading } from './file-kind.ts';

/** Stands for a `$word` that is probably part of a password, and so is never quoted. */
export const STRAY_DOLLAR = 'stray-dollar';

const ASSIGNMENT =
  /^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*(?:'((?:\\'|[^'])*)'|"((?:\\[\s\S]|[^"\\])*)"|(.*))/gm;
const REFERENCE = /\$(?:\$|\{(\w+)(?:(:?)([-?+])((?:[^{}]|\{[^{}]*\})*))?\}|([A-Za-z_]\w*))/g;
const ESCAPES: Record<string, string> = { n: '\n', r: '\r', t: '\t', $: '$$', '"': '"', '\\': '\\' };

/** Compose's `$NAME`, `${NAME}`, `${NAME:-default}`, `${NAME:?error}`, `${NAME:+other}` and `$$`. */
export function interpolate(value: string, defined: readonly Setting[], reading: Reading): string {
  return value.replace(
    REFERENCE,
    (
      _,
      braced: string | undefined,
      colon: string,
      sign: string,
      other: string,
      bare: string | undefined,
      at: number,
    ) => {
      const name = braced ?? bare;
      if (name === undefined) return '$';
      const found = reading.variable(name) ?? lastOf(defined, name)?.value;
      const set = found === '' && colon ? undefined : found;
      if (sign === '+') return set === undefined ? '' : interpolate(other, defined, reading);
      if (set !== undefined) return set;
      if (sign === '-') {
        reading.notes.add(`${name} is not set here, so its default is used.`);
        return interpolate(other, defined, reading);
      }
      const meant =
        braced || (/^[A-Z][A-Z\d]*_[A-Z\d_]+$/.test(name) && /^$|["'=]/.test(value.charAt(at - 1)));
      return reading.leaveUnresolved(meant ? name : STRAY_DOLLAR);
    },
  );
}

export function readEnvFile({ text }: ConfigFile, reading: Reading, file?: string): Setting[] {
  const variables: Setting[] = [];
  let [line, counted] = [1, 0];
  for (const { 1: key = '', 2: single, 3: double, 4: plain = '', index } of text.matchAll(ASSIGNMENT)) {
    line += text.slice(counted, index).split('\n').length - 1;
    counted = index;
    const unquoted =
      double?.replace(/\\(.)/g, (whole, sign: string) => ESCAPES[sign] ?? whole) ??
      plain.replace(/ #.*/, '').trimEnd();
    variables.push({
      key,
      value: single?.replaceAll("\\'", "'") ?? interpolate(unquoted, variables, reading),
      line,
      file,
    });
  }
  return variables;
}

export const ENV_FILE: FileKind = {
  label: 'a .env file',
  recognizes: (file) =>
    !isYaml(file) &&
    /^[ \t]*(export[ \t]+)?(KAFKA|SPRING|CONNECT)_\w+[ \t]*=/m.test(file.text) &&
    !/^[ \t]*(bootstrap\.servers|security\.protocol)\b/m.test(file.text),
  clients: (file, reading) => environmentClients({ variables: readEnvFile(file, reading) }, reading),
};
