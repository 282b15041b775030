// Chooses connections to compare when the user has named one, or none.
import { softwareOf } from '../diagnosis/clients.ts';
import { verdictOf } from '../diagnosis/describe-connection.ts';
import { brokerOf, type Story, userOf } from '../diagnosis/story.ts';
import { clientFamily } from './connections.ts';
import type { Connection, DiffSource } from './source.ts';

/** What two connections may share, weightiest first. */
const TRAITS: ((story: Story) => unknown)[] = [
  (story) => story.logins[0]?.mechanism,
  userOf,
  (story) => clientFamily({ story }),
  softwareOf,
  (story) => story.logins[0]?.raw,
  (story) => story.opening[0]?.apiKey,
  brokerOf,
];

/** The first connection that failed, or else the first that worked, or else the first of all. */
export function tellingConnection({ casebook }: DiffSource): Story | undefined {
  const cases = casebook.cases();
  const first = (...verdicts: string[]): Story | undefined =>
    cases.find(({ story, claims }) => verdicts.includes(verdictOf(story, claims)))?.story;
  return first('failed') ?? first('ok', 'warning') ?? cases[0]?.story;
}

/** The working connection in `source` that is most like `subject`. */
export function closestWorking(subject: Connection, source: DiffSource): Connection | undefined {
  const wanted = TRAITS.map((trait) => trait(subject.story));
  let best: { story: Story; score: number } | undefined;
  for (const { story: first, claims, ids } of source.casebook.cases()) {
    const worked = first.served > 0 || first.logins.some(({ accepted }) => accepted);
    if (!worked || verdictOf(first, claims) === 'failed') continue;
    const itself = source === subject.source && first.connection === subject.story.connection;
    const story = itself ? source.story(ids[1] ?? -1) : first;
    if (!story) continue;
    const shared = TRAITS.reduce((sum, trait, at) => sum * 2 + Number(trait(story) === wanted[at]), 0);
    const score = shared * 2 + Number(story.served > 0);
    if (!best || score > best.score) best = { story, score };
  }
  return best && { source, story: best.story };
}
