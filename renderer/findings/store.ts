import { create } from 'zustand';
import type { Diagnosis, Finding } from '../../shared/diagnosis/findings.ts';
import { selectScope, useSelection } from '../capture/selection.ts';
import { currentCapture, resetWithCapture, useCapture } from '../capture/store.ts';
import { findingsSince } from '../frames/clearing.ts';
import { useSpan } from '../frames/span.ts';
import { showView } from '../shell/view-store.ts';
import { messageOf } from '../text/error-message.ts';
import { coalesce } from '../transport/coalesce.ts';
import { engine } from '../transport/connection.ts';
import { concerns, leadingFinding } from './leading-finding.ts';

const REFRESH_MS = 250;

interface FindingState extends Diagnosis {
  failure: string | null;
  /** The key of the finding that the user picked. It is the open one of its connection's. */
  picked: string | null;
  /** The keys of those that the user waved away from above the frames. */
  dismissed: string[];
}

export const useDiagnosis = create<FindingState>(() => ({
  findings: [],
  seen: [],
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
        (diagnosis) => ({ ...diagnosis, failure: null }),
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
    useSpan((state) => state.cleared),
    useDiagnosis((state) => state.findings),
  );
}

export function showFinding({ key, connections }: Finding): void {
  useDiagnosis.setState({ picked: key });
  selectScope({ connection: connections[0] });
  showView('handshake');
}

/** The connection of the finding that leads among those of the client or connection picked in the sidebar. */
export function useLeadingConnection(): number | undefined {
  const scope = useSelection((state) => state.scope);
  return leadingFinding(useFindings().filter((finding) => concerns(finding, scope)))?.connections[0];
}
