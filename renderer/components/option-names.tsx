import type { ReactNode } from 'react';
import { OPTIONS, type OptionName } from '../../shared/options/proxy-options.ts';
import { Prose } from '../ui/prose.tsx';

/** Pairs the flags of Kaftap's own options with their labels, in a sentence that starts with `lead`. */
export function OptionNames({ lead, options }: { lead: string; options: readonly OptionName[] }): ReactNode {
  const pairs = [...new Set(options)].map((name) => `\`${OPTIONS[name].flag}\` is “${OPTIONS[name].label}”`);
  return pairs.length > 0 && <Prose text={`${lead}, ${pairs.join(', ')}.`} />;
}
