import { create } from 'zustand';
import type { FrameDetail } from '../../shared/describe/frame-detail.ts';
import type { DiffQuery, DiffSide } from '../../shared/diff/result.ts';
import { resetWithCapture, shownCapture } from './capture.ts';
import type { Command } from './command.ts';
import { engine, host } from './engine/connection.ts';
import { dismissToast, showError, showNote } from './messages.ts';
import { showView } from './navigation.ts';
import { onSelectedRow, useSelection } from './selection.ts';

export type DiffKind = DiffQuery['kind'];

/** A side is null until it is chosen. */
export type Sides = Record<'left' | 'right', DiffSide | null>;

interface DiffState extends Record<DiffKind, Sides> {
  kind: DiffKind;
  strict: boolean;
  whole: boolean;
  showEqual: boolean;
  /** Whether the user has asked for these connections. Until then they follow the selection. */
  chosen: boolean;
  /** The frame that waits for a second one. */
  marked: number | null;
  opening: boolean;
}

const UNCHOSEN: Sides = { left: null, right: null };

export const useDiff = create<DiffState>(() => ({
  kind: 'connections',
  connections: UNCHOSEN,
  frames: UNCHOSEN,
  versions: UNCHOSEN,
  strict: false,
  whole: false,
  showEqual: false,
  chosen: false,
  marked: null,
  opening: false,
}));
resetWithCapture(useDiff);

// A connection picked in the sidebar is what the user wants to see next.
useSelection.subscribe(({ scope }, before) => {
  if (scope !== before.scope && scope.connection !== undefined) useDiff.setState({ chosen: false });
});

export function showDiff(kind: DiffKind, sides: Partial<Sides>): void {
  useDiff.setState((state) => ({
    kind,
    [kind]: { ...state[kind], ...sides },
    chosen: state.chosen || kind === 'connections',
  }));
  showView('diff');
}

/** Without a connection, for the first that failed. */
export async function suggestedSides(connection: number | null): Promise<Sides> {
  const { subject, working } = await engine.diffSuggestion(connection);
  return { left: working, right: subject };
}

export async function compareWithWorking(connection: number | null): Promise<void> {
  const sides = await suggestedSides(connection);
  const { left, right } = sides;
  // A denial or an expired session comes after a login that worked.
  const login = left && right && (await engine.diff({ kind: 'connections', left, right }));
  useDiff.setState({ whole: login?.right.outcome === 'worked' && login.notes.length > 0 });
  showDiff('connections', sides);
}

function forgetOtherCapture(): void {
  const own = ({ left, right }: Sides): Sides => ({
    left: left?.other ? null : left,
    right: right?.other ? null : right,
  });
  useDiff.setState(({ connections, frames, versions }) => ({
    connections: own(connections),
    frames: own(frames),
    versions: own(versions),
  }));
}

export async function openOtherCapture(): Promise<void> {
  useDiff.setState({ opening: true });
  const outcome = await host
    .chooseOtherCapture(shownCapture())
    .finally(() => useDiff.setState({ opening: false }));
  if (outcome?.ok === false) showError(outcome.message);
  if (!outcome?.ok) return;
  dismissToast();
  forgetOtherCapture();
  const { kind, connections, chosen } = useDiff.getState();
  const subject = (chosen ? connections.right?.id : useSelection.getState().scope.connection) ?? null;
  const [sides, choices] = await Promise.all([suggestedSides(subject), engine.diffChoices()]);
  // If the second capture has no working login, its first connection is compared instead.
  const left = sides.left?.other ? sides.left : choices.connections.find(({ side }) => side.other)?.side;
  useDiff.setState({ connections: { ...sides, left: left ?? sides.left }, versions: UNCHOSEN, chosen: true });
  showDiff(kind, {});
}

export async function closeOtherCapture(): Promise<void> {
  forgetOtherCapture();
  await engine.closeOtherCapture(shownCapture());
}

/** The `enabled` and `run` of a command that compares the selected frame. */
export function onSelectedFrame(act: (frame: FrameDetail) => void): Pick<Command, 'enabled' | 'run'> {
  return onSelectedRow((detail) =>
    detail.kind === 'frame'
      ? act(detail)
      : showNote('This row is not a frame, so it has no fields to compare'),
  );
}

export const compareFrames: Command = {
  id: 'compare-frames',
  title: 'Compare Frame with Another',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+D',
  ...onSelectedFrame(({ id }) => {
    const { marked } = useDiff.getState();
    useDiff.setState({ marked: marked === null ? id : null });
    if (marked === null) showNote(`Frame ${id} is marked. Select another and compare again.`);
    else if (marked !== id) showDiff('frames', { left: { id: marked }, right: { id } });
  }),
};
