import './check.css';
import type { ReactNode } from 'react';
import { printable } from '../../../shared/format.ts';
import { ConfigImport } from '../../components/proxy-form/config-import.tsx';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { OtherRefusal } from '../../components/proxy-form/other-refusal.tsx';
import { TlsOptions } from '../../components/proxy-form/tls-options.tsx';
import { useCapture } from '../../state/capture.ts';
import { closeCheckForm, startCheck } from '../../state/forms/check-actions.ts';
import { CHECK_TEXTS, editCheck, useCheck } from '../../state/forms/check-form.ts';
import { editForm, useStart } from '../../state/forms/proxy-form.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox } from '../../ui/controls.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { CheckField } from './check-field.tsx';
import { LoginFields } from './login-fields.tsx';
import { ProfileList, ProfileSaver } from './profiles.tsx';

const FORM = 'check-form';

function Route(): ReactNode {
  const running = useCapture(({ capture }) =>
    capture?.recording && !capture.run ? capture.setup?.targets.join(', ') : undefined,
  );
  const joining = useCheck(({ form }) => form.joinProxy) && running !== undefined;
  const legacy = useStart(({ form }) => form.versions === 'legacy-sasl');
  return (
    <>
      {running !== undefined && (
        <Checkbox checked={joining} onChange={(joinProxy) => editCheck({ joinProxy })}>
          Go through the running proxy to <code className="clipped">{printable(running)}</code>
        </Checkbox>
      )}
      {!joining && (
        <>
          <OptionField option="target" hint={undefined} />
          <TlsOptions />
          <Checkbox
            checked={legacy}
            onChange={(checked) => editForm({ versions: checked ? 'legacy-sasl' : 'known' })}
            hint="As old clients log in"
          >
            Legacy raw SASL
          </Checkbox>
        </>
      )}
    </>
  );
}

export function CheckDialog(): ReactNode {
  const open = useCheck((state) => state.open);
  const starting = useCheck((state) => state.starting);
  const produce = useCheck((state) => state.form.produce);
  if (!open) return null;
  const actions = (
    <>
      <OtherRefusal fields={['target', ...CHECK_TEXTS]} />
      <Button onClick={closeCheckForm}>Cancel</Button>
      <Button type="submit" form={FORM} look="primary" disabled={starting}>
        {starting ? 'Starting…' : 'Check'}
      </Button>
    </>
  );
  return (
    <Dialog title="Check a login" onClose={closeCheckForm} actions={actions} withForm>
      <div className="check-dialog">
        <p className="muted">Kaftap tries it with a known-good client. A refused login is tried once.</p>
        <form
          id={FORM}
          onSubmit={(event) => {
            event.preventDefault();
            void startCheck();
          }}
        >
          <ProfileList />
          <ConfigImport />
          <Route />
          <LoginFields />
          <div className="check-grid">
            <CheckField option="topic" label="Topic to read" hint="Optional. Commits nothing" />
            <CheckField option="group" label="Group" hint="Optional. Never joined" />
            <CheckField option="hold" label="Stay connected" hint="Seconds, to see a renewal" />
          </div>
          <Checkbox checked={produce} onChange={(checked) => editCheck({ produce: checked })}>
            Write one marked record to the topic
          </Checkbox>
        </form>
        <ProfileSaver />
      </div>
    </Dialog>
  );
}
