import type { ReactNode } from 'react';
import { isBodyPath } from '../../../shared/filter/body-paths.ts';
import { findField } from '../../../shared/filter/fields.ts';
import type { TextRange } from '../../../shared/filter/problem.ts';
import { isRecordPath } from '../../../shared/filter/record-fields.ts';
import { type Lexeme, operatorOf, signOf, tokenize } from '../../../shared/filter/tokens.ts';
import { MAX_FILTER_LENGTH } from '../../../shared/limits.ts';

function toneOf(token: Lexeme, before: Lexeme | undefined, after: Lexeme | undefined): string {
  if (token.kind !== 'word') return token.kind === 'sign' ? 'muted' : 'tone-ok';
  if (operatorOf(before)) return '';
  if (signOf(token)) return 'muted';
  const compared = operatorOf(after) !== undefined || signOf(after) === '!';
  const field =
    isBodyPath(token.text) ||
    isRecordPath(token.text) ||
    (findField(token.text) && (compared || /^error$/i.test(token.text)));
  return field ? 'filter-field' : '';
}

/** A filter in colour, with the text at fault underlined. */
export function FilterText({ text, fault }: { text: string; fault?: TextRange }): ReactNode {
  const tokens = tokenize(text.slice(0, MAX_FILTER_LENGTH));
  return (
    <>
      {tokens.map((token, index) => {
        const faulty = fault && token.start < fault.end && token.end > fault.start;
        const [before, after] = [tokens[index - 1], tokens[index + 1]];
        return (
          <span key={token.start}>
            {text.slice(before?.end ?? 0, token.start)}
            <span className={faulty ? 'filter-fault' : toneOf(token, before, after)}>
              {text.slice(token.start, token.end)}
            </span>
          </span>
        );
      })}
      {text.slice(tokens.at(-1)?.end ?? 0)}
    </>
  );
}
