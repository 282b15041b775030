// A dismissed failure stays out of the banner while its client retries. Once something has changed, its dismissal
// *lapses*: it covers only what has happened so far, and the next such failure shows.
import type { Finding } from '../../shared/diagnosis/findings.ts';

export interface Dismissal {
  key: string;
  /** The finding's `stateOf` when the dismissal lapsed. */
  lapsedAt?: string;
}

function stateOf({ latest, connectionCount, resolved }: Finding): string {
  return `${latest?.connection} ${connectionCount} ${resolved}`;
}

function covers({ key, lapsedAt }: Dismissal, finding: Finding): boolean {
  return key === finding.key && (lapsedAt === undefined || lapsedAt === stateOf(finding));
}

export function isDismissed(finding: Finding, dismissals: Dismissal[]): boolean {
  return dismissals.some((dismissal) => covers(dismissal, finding));
}

/**
 * Those that still cover one of `newest`. Each lapses when its client gets through or fails in another way, and all
 * do when the options have changed.
 */
export function renewed(dismissals: Dismissal[], newest: Finding[], optionsChanged = false): Dismissal[] {
  return dismissals.flatMap((dismissal) => {
    const finding = newest.find((each) => covers(dismissal, each));
    if (!finding) return [];
    const movedOn = newest
      .slice(0, newest.indexOf(finding))
      .some(
        (newer) =>
          newer.severity === 'error' &&
          !isDismissed(newer, dismissals) &&
          newer.clients.some((client) => finding.clients.includes(client)),
      );
    return optionsChanged || finding.resolved || movedOn
      ? { key: finding.key, lapsedAt: stateOf(finding) }
      : dismissal;
  });
}
