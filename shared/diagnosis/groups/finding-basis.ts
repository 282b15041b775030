// What the findings of a group share.
import { clientSetting, type Phrase } from '../../options/phrase.ts';
import { ERROR } from '../../protocol/error-codes.ts';
import type { AnalyserFinding } from '../analyser.ts';
import { familyOf } from '../clients.ts';
import { clientName } from '../history.ts';
import { frameIds, quoted } from '../words.ts';
import type { GroupState, Incident, Member } from './group-state.ts';

/** How long a member must work undisturbed, at the least, before its problem counts as over. */
export const CALM_MS = 30_000;
/** What a member is told once the group has gone on without it. */
export const EVICTION_CODES = [
  ERROR.UNKNOWN_MEMBER_ID,
  ERROR.ILLEGAL_GENERATION,
  ERROR.FENCED_MEMBER_EPOCH,
  ERROR.STALE_MEMBER_EPOCH,
  ERROR.REBALANCE_IN_PROGRESS,
];

type Role = 'sessionTimeout' | 'rebalanceTimeout' | 'instanceId' | 'assignors' | 'autoCommit';

export function setting({ history }: Member, role: Role): Phrase {
  return clientSetting(role, familyOf(history).group[role]);
}

export function nameOf({ history }: Member): string {
  return quoted(clientName(history));
}

export function historiesOf(
  first: Member['history'],
  members: Iterable<Member>,
): AnalyserFinding['histories'] {
  const others = new Set([...members].map(({ history }) => history));
  others.delete(first);
  return [first, ...others];
}

/** Whether each client of the incident has since been assigned, and has then worked for `calmMs`. */
function isOver({ members }: GroupState, incident: Incident, calmMs: number): boolean {
  return [...incident.members].every(({ history }) =>
    members.some(
      (later) =>
        clientName(later.history) === clientName(history) &&
        (later.assignedAt ?? 0) >= incident.lastTime &&
        (later.lastBeat?.time ?? 0) - incident.lastTime >= calmMs,
    ),
  );
}

export function lostOffsets({ refusedCommit, members }: Incident): boolean {
  return refusedCommit !== undefined && [...members].some((member) => member.lostOffsets);
}

/** What the findings of all incidents share. */
export function basis(group: GroupState, incident: Incident, calmMs: number) {
  const resolved = isOver(group, incident, calmMs);
  return {
    resolved,
    severity: resolved && !lostOffsets(incident) ? ('warning' as const) : ('error' as const),
    histories: historiesOf(incident.history, incident.members),
    frames: frameIds(...incident.frames.map((id) => ({ id }))),
  };
}

export function calmAfter({ longestCycleMs }: Incident, timeoutMs = 0): number {
  return Math.max(CALM_MS, 2 * longestCycleMs, 2 * timeoutMs);
}
