import { type KeyboardEvent, type ReactNode, useState } from 'react';
import type { ConfigSummary } from '../../../shared/api/check.ts';
import { printable } from '../../../shared/format.ts';
import { chooseJaasFile, completeConfig } from '../../state/forms/check-actions.ts';
import { Button } from '../../ui/button.tsx';
import { Select } from '../../ui/controls.tsx';
import { Field } from '../../ui/field.tsx';

/** Asks for what an imported file leaves open: its profile, its variables and its JAAS file. */
export function ConfigQuestions({ config }: { config: ConfigSummary }): ReactNode {
  const [values, setValues] = useState<Record<string, string>>({});
  const { profiles, appProfile = '', unresolved, takesJaasFile } = config;
  if (profiles.length + unresolved.length === 0 && !takesJaasFile) return null;
  const given = Object.fromEntries(Object.entries(values).filter(([, value]) => value !== ''));
  const complete = (profile: string): void => void completeConfig(config, profile, given);
  // Enter would otherwise submit the surrounding form, without these values.
  const onKeyDown = (event: KeyboardEvent): void => {
    if (event.key !== 'Enter' || !(event.target instanceof HTMLInputElement)) return;
    event.preventDefault();
    complete(appProfile);
  };
  return (
    <fieldset className="config-questions" aria-label="What the file leaves open" onKeyDown={onKeyDown}>
      {unresolved.map((name) => (
        <Field
          key={name}
          type="password"
          label={printable(name)}
          value={values[name] ?? ''}
          onChange={(value) => setValues({ ...values, [name]: value })}
        />
      ))}
      <div className="config-offer">
        {unresolved.length > 0 && (
          <Button disabled={Object.keys(given).length === 0} onClick={() => complete(appProfile)}>
            Use these values
          </Button>
        )}
        {profiles.length > 0 && (
          <Select label="Application profile" value={appProfile} onChange={complete}>
            <option value="">The file’s own profile</option>
            {profiles.map((name) => (
              <option key={name} value={name}>
                Profile {printable(name)}
              </option>
            ))}
          </Select>
        )}
        {takesJaasFile && <Button onClick={() => chooseJaasFile(config)}>Choose a JAAS file…</Button>}
      </div>
    </fieldset>
  );
}
