// A JAAS file, which gives a Java client its login when it has no `sasl.jaas.config`.
import { fromUtf8, toBinaryText } from '../bytes.ts';
import { type ConfigEnvironment, lastOf, type Problems, type Setting } from './settings.ts';

export interface JaasFile {
  name: string;
  bytes: Uint8Array;
}

/** The variables from which Kafka's scripts, common images or the JVM itself take system properties. */
export const JVM_OPTION_VARIABLES = ['KAFKA_OPTS', 'JAVA_OPTS', 'JDK_JAVA_OPTIONS', 'JAVA_TOOL_OPTIONS'];

const NAMED_FILE = /-Djava\.security\.auth\.login\.config==?(?:"([^"]+)"|'([^']+)'|([^\s"']+))/g;
const QUOTED_OR_COMMENT = /"(?:\\.|[^"\\\n])*"?|'(?:\\.|[^'\\\n])*'?|\/\*[\s\S]*?(?:\*\/|$)|\/[^\n]*/g;
const ENTRY = /\s*([\w$*.-]+)\s*\{([^{}]*)\}\s*(;?)/dy;

/** The `KafkaClient` entry's first login module, as `sasl.jaas.config` would hold it. */
function clientEntry({ name: file, bytes }: JaasFile, problems: Problems): Setting | undefined {
  const text = fromUtf8(bytes)
    .replace(/^\ufeff/, '')
    .replace(/\r\n?/g, '\n');
  // Braces and semicolons count only outside quotes and comments.
  const outline = text.replace(QUOTED_OR_COMMENT, (found) =>
    (found[0] === '/' ? ' ' : 'x').repeat(found.length),
  );
  const at = (index: number): { line: number; file: string } => ({
    line: text.slice(0, index + Math.max(0, outline.slice(index).search(/\S/))).split('\n').length,
    file,
  });
  if (toBinaryText(bytes.subarray(0, 3)) === '\xef\xbb\xbf' && !/^(?!KafkaClient\b)\w/.test(text)) {
    const message = 'The file starts with a byte-order mark, which Java reads as part of a name.';
    problems.error('byte-order-mark', { line: 1, file }, `${message} Save it as UTF-8 without the mark.`);
  }
  let found: Setting | undefined;
  for (let start = 0; outline.slice(start).trim() !== ''; start = ENTRY.lastIndex) {
    ENTRY.lastIndex = start;
    const entry = ENTRY.exec(outline);
    if (!entry) {
      const message =
        'Java expects an entry such as KafkaClient { … }; here. A comment starts with //, not #.';
      problems.error('jaas-syntax', at(start), message);
      return found;
    }
    const [from = 0, to = 0] = entry.indices?.[2] ?? [];
    if (!entry[3]) problems.error('jaas-semicolon', at(to), 'The closing brace needs a semicolon after it.');
    if (entry[1] !== 'KafkaClient') continue;
    if (found) problems.error('jaas-syntax', at(start), 'Java refuses a second KafkaClient entry.');
    const end = outline.indexOf(';', from);
    const value = text.slice(from, end >= 0 && end < to ? end + 1 : to).trim();
    found ??= { key: 'sasl.jaas.config', written: 'KafkaClient', value, ...at(from) };
  }
  if (!found) {
    const message = 'There is no entry named exactly KafkaClient, which is the one that a client reads.';
    problems.error('credentials-missing', { line: 1, file }, message);
  }
  return found;
}

function namedFile(around: ConfigEnvironment, problems: Problems): JaasFile | undefined {
  for (const variable of JVM_OPTION_VARIABLES) {
    const named = [...(around.variable(variable) ?? '').matchAll(NAMED_FILE)].at(-1);
    const path = (named?.[1] ?? named?.[2] ?? named?.[3])?.replace(/^file:(\/\/)?/, '');
    if (!path) continue;
    const bytes = around.file(path);
    if (bytes) return { name: path.replace(/.*[\\/]/, ''), bytes };
    const message = `${variable} names the JAAS file ${path}, which cannot be read here. Give Kaftap a copy of it.`;
    problems.warning('jaas-file', undefined, message);
    break;
  }
  return undefined;
}

/** Adds the login of the given JAAS file, or else of the one that the JVM's options name. */
export function withJaasFile(
  settings: Setting[],
  given: JaasFile | undefined,
  around: ConfigEnvironment,
  problems: Problems,
): Setting[] {
  if (!/SASL/i.test(lastOf(settings, 'security.protocol')?.value ?? '')) return settings;
  const own = lastOf(settings, 'sasl.jaas.config');
  if (own) {
    if (given) problems.warning('jaas-file', own, `sasl.jaas.config is set, so Java ignores ${given.name}.`);
    return settings;
  }
  const file = given ?? namedFile(around, problems);
  const entry = file && clientEntry(file, problems);
  return entry ? [...settings, entry] : settings;
}
