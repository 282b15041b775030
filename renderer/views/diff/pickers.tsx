import type { ReactNode } from 'react';
import type { Verdict } from '../../../shared/diagnosis/connections.ts';
import type { DiffChoice, DiffSide } from '../../../shared/diff/result.ts';
import { Checkbox, Select } from '../../ui/controls.tsx';

export interface PickerProps {
  label: string;
  side: DiffSide | null;
  /** The second capture's name. */
  other: string | null;
  onChange(side: DiffSide | null): void;
}

const MARKS: Record<Verdict, string> = { ok: '✓ ', warning: '△ ', failed: '✕ ', neutral: '' };

function keyOf(side: DiffSide | null): string {
  return side ? `${side.other ? 'other ' : ''}${side.id}` : '';
}

export function ChoicePicker({
  label,
  side,
  other,
  choices,
  onChange,
}: PickerProps & { choices: DiffChoice[] }): ReactNode {
  const listed = !side || choices.some((choice) => keyOf(choice.side) === keyOf(side));
  const all: DiffChoice[] = listed
    ? choices
    : [{ side, title: `#${side.id}`, verdict: 'neutral' }, ...choices];
  const options = (inOther: boolean): ReactNode =>
    all
      .filter((choice) => !!choice.side.other === inOther)
      .map((choice) => (
        <option key={keyOf(choice.side)} value={keyOf(choice.side)}>
          {MARKS[choice.verdict]}
          {choice.title}
        </option>
      ));
  const pick = (key: string): void =>
    onChange(all.find((choice) => keyOf(choice.side) === key)?.side ?? null);
  return (
    <Select label={label} value={keyOf(side)} onChange={pick}>
      {!side && <option value="">Choose…</option>}
      {options(false)}
      {other !== null && <optgroup label={other}>{options(true)}</optgroup>}
    </Select>
  );
}

export function FramePicker({ label, side, other, onChange }: PickerProps): ReactNode {
  const change = (changes: Partial<DiffSide>): void => onChange({ id: 0, ...side, ...changes });
  return (
    <>
      <input
        className="control diff-frame-id"
        aria-label={label}
        placeholder="Frame no."
        inputMode="numeric"
        maxLength={9}
        value={side?.id || ''}
        onChange={(event) => change({ id: Number(event.target.value.replace(/\D/g, '')) })}
      />
      {other !== null && (
        <Select
          label={`${label}’s capture`}
          value={side?.other ? 'other' : ''}
          onChange={(value) => change({ other: value !== '' })}
        >
          <option value="">This capture</option>
          <option value="other">{other}</option>
        </Select>
      )}
      <Checkbox checked={!!side?.forwarded} onChange={(forwarded) => change({ forwarded })}>
        as forwarded
      </Checkbox>
    </>
  );
}
