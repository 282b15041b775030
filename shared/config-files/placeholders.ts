// `${NAME}` and `${NAME:default}`, as Spring and Quarkus expand them.
import { UserError } from '../user-error.ts';
import { asVariable, type Reading } from './file-kind.ts';

const MAX_EXPANSIONS = 1000;
const MAX_LENGTH = 1_000_000;

/** Replaces each outermost `${…}`. A backslash before it keeps it as text. */
function replacePlaceholders(text: string, replace: (inner: string) => string): string {
  let [result, copied, start, depth] = ['', 0, 0, 0];
  for (const { 0: sign, index } of text.matchAll(/\\?\$\{|[{}]/g)) {
    if (depth > 0) depth += sign === '}' ? -1 : 1;
    else if (sign === '${') [start, depth] = [index, 1];
    else if (sign === '\\${') [result, copied] = [result + text.slice(copied, index), index + 1];
    if (sign !== '}' || depth > 0 || start < copied || !text.startsWith('${', start)) continue;
    result += text.slice(copied, start) + replace(text.slice(start + 2, index));
    copied = index + 1;
    if (result.length > MAX_LENGTH) throw new UserError('its placeholders expand to too much text', 'config');
  }
  return result + text.slice(copied);
}

/**
 * A variable wins over the file's own property, as it does in both frameworks. A container does not see this
 * machine's variables, so there they only stand in for what the file leaves open.
 */
export function expandPlaceholders(
  value: string,
  property: (name: string) => string | undefined,
  reading: Reading,
  inContainer = false,
): string {
  let expansions = 0;
  const expand = (text: string, open: string[]): string =>
    replacePlaceholders(text, (inner) => {
      if (++expansions > MAX_EXPANSIONS)
        throw new UserError('its placeholders refer to each other too often', 'config');
      const [, name, fallback] = /^([\w./-]{1,200})(?::(.*))?$/s.exec(inner) ?? [];
      if (name === undefined) return `\${${inner}}`;
      const found = open.includes(name) ? undefined : property(name);
      const settled = inContainer && (found ?? fallback) !== undefined;
      const given = settled ? undefined : (reading.variable(name) ?? reading.variable(asVariable(name)));
      if (given !== undefined) return given;
      if (found !== undefined) return expand(found, [...open, name]);
      if (fallback === undefined) return reading.leaveUnresolved(asVariable(name));
      reading.notes.add(`${name} is not set here, so its default is used.`);
      return expand(fallback, open);
    });
  return expand(value, []);
}
