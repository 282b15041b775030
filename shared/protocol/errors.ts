import { errorName } from './error-codes.ts';
import type { StructLayout } from './layout.ts';
import { asStructs, isStruct, type Struct } from './value.ts';

export interface FoundError {
  code: number;
  /** The struct that holds the code, then its ancestors up to the body. */
  within: Struct[];
}

/** Calls `visit` for a struct and for every struct below it, with its ancestors nearest first. */
export function walkStructs(
  struct: Struct,
  layout: StructLayout,
  visit: (struct: Struct, layout: StructLayout, ancestors: readonly Struct[]) => void,
  ancestors: readonly Struct[] = [],
): void {
  visit(struct, layout, ancestors);
  for (const fields of [layout.fields, layout.tagged]) {
    for (const field of fields) {
      if (!field.struct) continue;
      const value = struct[field.name];
      const lineage = [struct, ...ancestors];
      for (const child of isStruct(value) ? [value] : asStructs(value))
        walkStructs(child, field.struct, visit, lineage);
    }
  }
}

/** All non-zero error codes, at any depth. */
export function findErrors(body: Struct, layout: StructLayout): FoundError[] {
  const errors: FoundError[] = [];
  walkStructs(body, layout, (struct, { fields, tagged }, ancestors) => {
    for (const field of tagged.length > 0 ? [...fields, ...tagged] : fields) {
      const code = struct[field.name];
      if (field.errorCode && typeof code === 'number' && code !== 0)
        errors.push({ code, within: [struct, ...ancestors] });
    }
  });
  return errors;
}

export function distinctErrorNames(errors: readonly FoundError[]): string[] {
  return [...new Set(errors.map(({ code }) => code))].map(errorName);
}
