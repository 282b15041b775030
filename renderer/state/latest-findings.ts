// Which finding is the latest. An *occurrence* is a finding on its newest connection, so each retry is a new one.
import type { Finding } from '../../shared/diagnosis/findings.ts';

function occurrenceOf({ key, latest }: Finding): string {
  return `${latest?.connection} ${key}`;
}

/**
 * Orders `findings` newest first, given the last such list. An old connection can fail late, so what has just
 * appeared leads. Findings of one connection keep their order, which has the best explanation first. One fault on several
 * brokers does not take turns, or nobody could read it while the client retries.
 */
export function newestFirst(findings: Finding[], before: Finding[]): Finding[] {
  const places = new Map(before.map((finding, at) => [occurrenceOf(finding), at]));
  const placeOf = (finding: Finding): number => places.get(occurrenceOf(finding)) ?? -1;
  const newest = findings.toSorted(
    (one, other) =>
      placeOf(one) - placeOf(other) || (other.latest?.connection ?? 0) - (one.latest?.connection ?? 0),
  );
  const leader = newest.find(({ key }) => key === before[0]?.key);
  const stays =
    leader?.broker && leader.rule === newest[0]?.rule && !leader.resolved && !leader.latest?.outdated;
  return stays ? [leader, ...newest.filter((finding) => finding !== leader)] : newest;
}
