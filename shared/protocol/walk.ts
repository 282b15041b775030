import type { StructLayout } from './layout.ts';
import { asStructs, isStruct, type Struct } from './value.ts';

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
