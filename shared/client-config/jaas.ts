// Reads `sasl.jaas.config` as Kafka's JaasConfig does, with java.io.StreamTokenizer's rules.
import { holdsSecretSetting, namesSecret } from '../secret-text.ts';

export interface JaasEntry {
  module: string;
  options: Map<string, string>;
}

interface JaasReading {
  /** What was read before any fault. */
  entry: JaasEntry;
  /** Why Kafka would refuse the value. */
  fault?: { rule: string; message: string };
}

interface JaasLexeme {
  /** Set for a word or a quoted string. */
  text?: string;
  sign?: string;
}

// A lone slash starts a comment too: StreamTokenizer's default, which JaasConfig keeps.
const TOKEN = new RegExp(
  [
    /[\0- ]+|\/\*[\s\S]*?(?:\*\/|$)|\/[^\r\n]*/,
    /-?[\d.]+|-/,
    /(?<word>[A-Za-z_$\xa0-\uffff][\w$.\xa0-\uffff-]*)/,
    /(?<quote>["'])(?<quoted>(?:\\[\s\S]|(?!\k<quote>)[^\r\n\\])*)\k<quote>?/,
    /(?<sign>[\s\S])/,
  ]
    .map(({ source }) => source)
    .join('|'),
  'g',
);
const ESCAPES: Record<string, string> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };
const CONTROL_FLAGS = ['required', 'requisite', 'sufficient', 'optional'];

function unescaped(text: string): string {
  return text.replace(/\\(?:([0-3][0-7]{0,2}|[4-7][0-7]?)|(.))/gs, (_, octal?: string, character = '') =>
    octal ? String.fromCharCode(Number.parseInt(octal, 8)) : (ESCAPES[character] ?? character),
  );
}

function tokenize(value: string): JaasLexeme[] {
  return [...value.matchAll(TOKEN)].flatMap<JaasLexeme>(({ 0: whole, groups = {} }) => {
    if (groups.quote) return { text: unescaped(groups.quoted ?? '') };
    if (groups.word || groups.sign) return { text: groups.word, sign: groups.sign };
    return /^[-\d.]/.test(whole) ? { sign: 'number' } : [];
  });
}

export function readJaas(value: string): JaasReading {
  const [module, flag, ...rest] = tokenize(value);
  const entry: JaasEntry = { module: module?.text ?? '', options: new Map() };
  const refused = (message: string, rule = 'jaas-syntax'): JaasReading => ({
    entry,
    fault: { rule, message: `sasl.jaas.config ${message}` },
  });
  if (/^["']/.test(value) && /\s/.test(entry.module))
    return refused('is wrapped in quotes, which a properties file keeps. Remove them.');
  if (flag?.sign === '{')
    return refused('holds a whole JAAS file. Keep only the login module, from its name to the semicolon.');
  if (!module?.text) return refused('does not start with the name of a login module.');
  if (!CONTROL_FLAGS.includes(flag?.text?.toLowerCase() ?? ''))
    return refused('lacks the word "required" after the login module.');
  let at = 0;
  for (; at < rest.length && rest[at]?.sign !== ';'; at += 3) {
    const [key, equals, option] = rest.slice(at, at + 3);
    if (equals?.sign !== '=' || option?.text === undefined) {
      // The value before this spot may have been cut short by it.
      if (equals?.sign !== '=') entry.options.delete(rest[at - 3]?.text ?? '');
      return refused('has an option that is not name="value". Put each value in straight double quotes.');
    }
    entry.options.set(key?.text ?? '', option.text);
  }
  if (at >= rest.length)
    return refused('does not end in a semicolon. Add one after the last option.', 'jaas-semicolon');
  if (at + 1 < rest.length) return refused('goes on after its semicolon. It takes one login module only.');
  return { entry };
}

/**
 * A quote that does not close its value lets the next option, and its secret, run into this one. Kafka reads
 * that without complaint. Removes such options, and says whether there were any.
 */
export function removeSwallowedSecrets({ options }: JaasEntry): boolean {
  const swallowing = [...options].filter(([name, value]) => !namesSecret(name) && holdsSecretSetting(value));
  for (const [name] of swallowing) options.delete(name);
  return swallowing.length > 0;
}
