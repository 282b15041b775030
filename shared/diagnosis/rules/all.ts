import type { Overview } from '../overview.ts';
import type { Claim, Rule } from '../rule.ts';
import type { Story } from '../story.ts';

const ALL: readonly Rule[] = [];

export function judge(story: Story, overview: Overview): Claim[] {
  return ALL.flatMap((rule) => rule(story, overview) ?? []);
}
