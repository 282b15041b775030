import { isBodyPath } from './body-paths.ts';
import { isRecordPath } from './record-fields.ts';
import { tokenize } from './tokens.ts';
import { stringLiteral } from './write.ts';

/** If the filter is one word or string, which searches summaries: the same search of keys and values. */
export function recordSearchFor(filter: string): string | undefined {
  const [token, ...rest] = tokenize(filter);
  if (!token || rest.length > 0) return undefined;
  const { kind, text } = token;
  if (kind === 'word' && (text.toLowerCase() === 'error' || isBodyPath(text) || isRecordPath(text)))
    return undefined;
  return `key ~ ${stringLiteral(text)} || value ~ ${stringLiteral(text)}`;
}
