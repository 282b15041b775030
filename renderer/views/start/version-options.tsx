import type { ReactNode } from 'react';
import { OPTIONS, type VersionMode } from '../../../shared/options/proxy-options.ts';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { editForm, useStart } from '../../state/forms/proxy-form.ts';

const MODES: { mode: VersionMode; title: string; hint: string }[] = [
  { mode: 'known', title: 'Known', hint: 'Only versions that Kaftap can decode' },
  { mode: 'legacy-sasl', title: 'Legacy SASL', hint: 'Modern clients log in with raw tokens' },
  { mode: 'off', title: 'Unchanged', hint: 'The broker’s ranges pass as they are' },
];

export function VersionOptions(): ReactNode {
  const versions = useStart((state) => state.form.versions);
  return (
    <>
      <fieldset className="version-modes">
        <legend>{OPTIONS.versions.label}</legend>
        {MODES.map(({ mode, title, hint }) => (
          <label key={mode}>
            <input
              type="radio"
              name="versions"
              checked={mode === versions}
              onChange={() => editForm({ versions: mode })}
            />
            {title}
            <span className="field-note">{hint}</span>
          </label>
        ))}
      </fieldset>
      <OptionField option="caps" />
    </>
  );
}
