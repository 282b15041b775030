// The Faults panel, and changes to the proxy's rules. The engine holds the rules, and nothing here stores them.
import { create } from 'zustand';
import type { FaultSetting } from '../../shared/faults/rule-set.ts';
import { UserError } from '../../shared/user-error.ts';
import { currentCapture, hasCapture, resetWithCapture, shownCapture, useCapture } from './capture.ts';
import type { Command } from './command.ts';
import { engine } from './engine/connection.ts';
import { showNote } from './messages.ts';
import { onSelectedRow } from './selection.ts';

/** The frame that "Make this fail" was asked for. */
export interface FaultTarget {
  row: number;
  id: number;
}

export const useFaultPanel = create<{ open: boolean; target: FaultTarget | null }>(() => ({
  open: false,
  target: null,
}));
resetWithCapture(useFaultPanel);

export const toggleFaults: Command = {
  id: 'toggle-faults',
  title: 'Faults',
  menu: 'Capture',
  shortcut: 'F4',
  enabled: hasCapture,
  run: () => useFaultPanel.setState(({ open }) => ({ open: !open, target: null })),
};

export const makeThisFail: Command = {
  id: 'make-this-fail',
  title: 'Make This Fail…',
  menu: 'Capture',
  shortcut: 'Shift+F4',
  ...onSelectedRow((detail) =>
    detail.kind === 'frame'
      ? useFaultPanel.setState({ open: true, target: { row: detail.row, id: detail.id } })
      : showNote('Select a request or its response'),
  ),
};

type Edit = (rules: FaultSetting[]) => FaultSetting[];

let lastChange: Promise<unknown> = Promise.resolve();

/**
 * Makes each edit in turn, and rejects if one is refused. The engine takes only whole lists, so each
 * edit starts from its newest, which an earlier click or another tab may have changed.
 */
function changeRules(...edits: Edit[]): Promise<void> {
  const capture = shownCapture();
  const refresh = async (): Promise<void> => useCapture.setState(await engine.settledStatus());
  const change = lastChange.then(async () => {
    await refresh();
    for (const edit of edits) {
      const rules = (currentCapture()?.faults ?? []).map(({ rule, on }) => ({ rule, on }));
      const outcome = await engine.setFaults(edit(rules), capture);
      if (!outcome.ok) throw new UserError(outcome.message);
      await refresh();
    }
  });
  lastChange = Promise.allSettled([change]);
  return change;
}

function switched(text: string, on: boolean): Edit {
  return (rules) => rules.map((each) => (each.rule === text ? { rule: text, on } : each));
}

/** Puts the rule in the place of `former`, or first, where no older one hides it. A listed one has its `times` renewed. */
export function armRule(text: string, former = text): Promise<void> {
  return changeRules(switched(text, false), (rules) => {
    const others = rules.filter(({ rule }) => rule !== text && rule !== former);
    const at = rules.findIndex(({ rule }) => rule === former || rule === text);
    return others.toSpliced(Math.max(at, 0), 0, { rule: text, on: true });
  });
}

export function switchRule(text: string, on: boolean): Promise<void> {
  return changeRules(switched(text, on));
}

export function removeRule(text: string): Promise<void> {
  return changeRules((rules) => rules.filter(({ rule }) => rule !== text));
}

export function switchAllOff(): Promise<void> {
  return changeRules((rules) => rules.map(({ rule }) => ({ rule, on: false })));
}
