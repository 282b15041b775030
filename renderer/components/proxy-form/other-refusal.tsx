import type { ReactNode } from 'react';
import { useStart } from '../../state/forms/proxy-form.ts';
import { FieldError } from '../../ui/field.tsx';

/** A refusal that is not about one of `fields`, which show their own. */
export function OtherRefusal({ fields }: { fields: readonly string[] }): ReactNode {
  const refusal = useStart((state) => state.refusal);
  if (!refusal || [...fields, 'passwords'].includes(refusal.option ?? '')) return null;
  return <FieldError message={refusal.message} />;
}
