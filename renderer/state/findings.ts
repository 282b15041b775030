import { create } from 'zustand';
import type { RowQuery } from '../../shared/describe/rows.ts';
import type { Diagnosis, Finding } from '../../shared/diagnosis/findings.ts';
import { isGroupRule } from '../../shared/diagnosis/groups/words.ts';
import { flagsToLabels } from '../../shared/options/phrase.ts';
import { messageOf } from '../ui/text.ts';
import { currentCapture, resetWithCapture, useCapture } from './capture.ts';
import { findingsSince } from './clearing.ts';
import { engine } from './engine/connection.ts';
import { useListBounds } from './list-bounds.ts';
import { showView } from './navigation.ts';
import { selectRow, selectScope, useSelection } from './selection.ts';
import { coalesce } from './use-answer.ts';

export function concerns(finding: Finding, { connection, client }: RowQuery): boolean {
  if (connection !== undefined) return finding.connections.includes(connection);
  return client === undefined || finding.clients.includes(client);
}

/**
 * The finding to show when the user has picked none. Takes the newest of the worst severity, then the first
 * finding of its connection, as the engine lists each connection's best explanation first.
 */
export function leadingFinding(findings: Finding[]): Finding | undefined {
  const severity = findings[0]?.severity;
  const newest = findings.findLast((finding) => finding.severity === severity);
  return findings.find(({ connections }) => connections[0] === newest?.connections[0]);
}

const REFRESH_MS = 250;

interface FindingState extends Diagnosis {
  failure: string | null;
  /** The key of the finding that the user picked. Among its connection's findings, it is the expanded one. */
  picked: string | null;
  /** The keys of the findings that the user dismissed from the banner above the frames. */
  dismissed: string[];
}

export const useDiagnosis = create<FindingState>(() => ({
  findings: [],
  seen: [],
  checked: [],
  blindSpots: [],
  failure: null,
  picked: null,
  dismissed: [],
}));
resetWithCapture(useDiagnosis);

export function followDiagnosis(): void {
  useCapture.subscribe(
    coalesce(async () => {
      const asked = currentCapture()?.id;
      const answer = await engine.diagnosis().then(
        (diagnosis) => ({ ...diagnosis, seen: diagnosis.seen.map(flagsToLabels), failure: null }),
        (error: unknown) => ({ failure: messageOf(error) }),
      );
      if (asked === currentCapture()?.id) useDiagnosis.setState(answer);
      await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
    }),
  );
}

/** Without those that the user has cleared. */
export function useFindings(): Finding[] {
  return findingsSince(
    useListBounds((state) => state.cleared),
    useDiagnosis((state) => state.findings),
  );
}

/** The group that the user chose in the Groups view. Without one, it shows that of the picked connection. */
export const usePickedGroup = create<{ key: string | null }>(() => ({ key: null }));
resetWithCapture(usePickedGroup);
useSelection.subscribe(({ scope }, before) => {
  if (scope !== before.scope) usePickedGroup.setState({ key: null });
});

export async function showFrame(id: number): Promise<void> {
  selectRow(await engine.rowOfFrame(id));
  showView('frames');
}

export function showFinding({ key, rule, connections }: Finding): void {
  useDiagnosis.setState({ picked: key });
  selectScope({ connection: connections[0] });
  showView(isGroupRule(rule) ? 'groups' : 'handshake');
}

/** The connection of the `leadingFinding`, within the client or connection that is picked in the sidebar. */
export function useLeadingConnection(): number | undefined {
  const scope = useSelection((state) => state.scope);
  return leadingFinding(useFindings().filter((finding) => concerns(finding, scope)))?.connections[0];
}
