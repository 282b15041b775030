import { MAX_ERRORS_PER_CODE } from '../limits.ts';
import { errorName } from './error-codes.ts';
import type { StructLayout } from './layout.ts';
import type { Struct } from './value.ts';
import { walkStructs } from './walk.ts';

export interface FoundError {
  code: number;
  /** The struct that holds the code, then its ancestors up to the body. */
  within: Struct[];
}

/** All non-zero error codes, at any depth. */
export function findErrors(body: Struct, layout: StructLayout): FoundError[] {
  const errors: FoundError[] = [];
  const counts = new Map<number, number>();
  walkStructs(body, layout, (struct, { fields, tagged }, ancestors) => {
    for (const field of tagged.length > 0 ? [...fields, ...tagged] : fields) {
      const code = struct[field.name];
      if (!field.errorCode || typeof code !== 'number' || code === 0) continue;
      const count = counts.get(code) ?? 0;
      counts.set(code, count + 1);
      if (count < MAX_ERRORS_PER_CODE) errors.push({ code, within: [struct, ...ancestors] });
    }
  });
  return errors;
}

export function distinctErrorNames(errors: readonly FoundError[]): string[] {
  return [...new Set(errors.map(({ code }) => code))].map(errorName);
}
