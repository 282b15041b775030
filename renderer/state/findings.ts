import { create } from 'zustand';
import type { RowQuery } from '../../shared/describe/rows.ts';
import type { Diagnosis, Finding } from '../../shared/diagnosis/findings.ts';
import { isGroupRule } from '../../shared/diagnosis/groups/words.ts';
import { flagsToLabels } from '../../shared/options/phrase.ts';
import { messageOf } from '../ui/text.ts';
import { currentCapture, resetWithCapture, useCapture } from './capture.ts';
import { type Dismissal, renewed } from './dismissals.ts';
import { engine } from './engine/connection.ts';
import { newestFirst } from './latest-findings.ts';
import { attemptOf, useListBounds } from './list-bounds.ts';
import { showView } from './navigation.ts';
import { selectRow, selectScope, useSelection } from './selection.ts';
import { coalesce } from './use-answer.ts';

export function concerns(finding: Finding, { connection, client }: RowQuery): boolean {
  if (connection !== undefined)
    return finding.connections.includes(connection) || finding.latest?.connection === connection;
  return client === undefined || finding.clients.includes(client);
}

/** The finding to show when the user has picked none: of `newest`, the first error, or else the first warning. */
export function leadingFinding(newest: Finding[]): Finding | undefined {
  return newest.find(({ severity }) => severity === 'error') ?? newest[0];
}

const REFRESH_MS = 250;

interface FindingState extends Diagnosis {
  /** The same findings, newest first. */
  newest: Finding[];
  failure: string | null;
  /** The key of the finding that the user picked. Among its connection's findings, it is the expanded one. */
  picked: string | null;
}

export const useDiagnosis = create<FindingState>(() => ({
  findings: [],
  newest: [],
  seen: [],
  checked: [],
  blindSpots: [],
  failure: null,
  picked: null,
}));
resetWithCapture(useDiagnosis);

/** What the user dismissed from the banner above the frames. */
export const useDismissals = create<{ dismissals: Dismissal[] }>(() => ({ dismissals: [] }));
resetWithCapture(useDismissals);

function renewDismissals(optionsChanged = false): void {
  const { dismissals } = useDismissals.getState();
  if (dismissals.length > 0)
    useDismissals.setState({
      dismissals: renewed(dismissals, useDiagnosis.getState().newest, optionsChanged),
    });
}

export function followDiagnosis(): void {
  const attempt = (): number => attemptOf(useListBounds.getState());
  const refresh = coalesce(async () => {
    const [asked, since] = [currentCapture()?.id, attempt()];
    const answer = await engine.diagnosis(since).then(
      (diagnosis) => ({
        ...diagnosis,
        newest: newestFirst(diagnosis.findings, useDiagnosis.getState().newest),
        seen: diagnosis.seen.map(flagsToLabels),
        failure: null,
      }),
      (error: unknown) => ({ failure: messageOf(error) }),
    );
    if (asked === currentCapture()?.id && since === attempt()) {
      useDiagnosis.setState(answer);
      renewDismissals();
    }
    await new Promise((resolve) => setTimeout(resolve, REFRESH_MS));
  });
  useCapture.subscribe(({ capture }, { capture: before }) => {
    if (capture?.id === before?.id && capture?.optionChanges !== before?.optionChanges) renewDismissals(true);
    refresh();
  });
  useListBounds.subscribe((now, before) => {
    if (now.cleared === before.cleared) return;
    useDiagnosis.setState({ findings: [], newest: [] });
    renewDismissals();
    refresh();
  });
}

/** Without those that the user has cleared. */
export function useFindings(): Finding[] {
  return useDiagnosis((state) => state.findings);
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

export function showFinding({ key, rule, latest }: Finding): void {
  useDiagnosis.setState({ picked: key });
  selectScope({ connection: latest?.connection });
  showView(isGroupRule(rule) ? 'groups' : 'handshake');
}

/** The connection of the `leadingFinding`, within the client or connection that is picked in the sidebar. */
export function useLeadingConnection(): number | undefined {
  const scope = useSelection((state) => state.scope);
  const newest = useDiagnosis((state) => state.newest);
  return leadingFinding(newest.filter((finding) => concerns(finding, scope)))?.connections[0];
}
