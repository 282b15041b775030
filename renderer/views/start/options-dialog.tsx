import { Info } from 'lucide-react';
import { type ReactNode, useEffect, useRef } from 'react';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { OtherRefusal } from '../../components/proxy-form/other-refusal.tsx';
import { TlsOptions } from '../../components/proxy-form/tls-options.tsx';
import { useCapture } from '../../state/capture.ts';
import { applyEdit, cancelEdit, useOptionsEdit } from '../../state/forms/proxy-actions.ts';
import { TEXT_OPTIONS, useStart } from '../../state/forms/proxy-form.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FurtherOptions } from './further-options.tsx';
import { SetUpList, SetUpSaver } from './set-ups.tsx';
import { VersionOptions } from './version-options.tsx';

const FORM = 'options-form';

function OpenDialog({ focus = 'target', advice }: { focus?: string; advice?: string }): ReactNode {
  const starting = useStart((state) => state.starting);
  const recording = useCapture(({ capture }) => capture?.recording);
  const form = useRef<HTMLFormElement>(null);
  // This runs after the dialog has opened, which moves the focus. A refused field comes first.
  useEffect(() => {
    const field = (selector: string): HTMLElement | null | undefined => form.current?.querySelector(selector);
    (field('[aria-invalid="true"]') ?? field(`[name="${focus}"]`))?.focus();
  }, [focus]);
  const actions = (
    <>
      <OtherRefusal fields={TEXT_OPTIONS} />
      <Button onClick={cancelEdit}>Cancel</Button>
      <Button type="submit" form={FORM} look="primary" disabled={starting}>
        {recording ? 'Apply' : 'Apply and resume'}
      </Button>
    </>
  );
  return (
    <Dialog title="Options of this capture" onClose={cancelEdit} actions={actions} withForm>
      {advice ? (
        <p className="options-advice">
          <Info /> {advice}
        </p>
      ) : (
        <p className="muted">
          The capture goes on. A change of addresses, TLS or routes makes clients connect again.
        </p>
      )}
      <div className="options-dialog">
        <form
          id={FORM}
          ref={form}
          onSubmit={(event) => {
            event.preventDefault();
            void applyEdit();
          }}
        >
          <SetUpList />
          <OptionField option="target" />
          <TlsOptions />
          <VersionOptions />
          <FurtherOptions focus={focus} />
          <SetUpSaver />
        </form>
      </div>
    </Dialog>
  );
}

/** The start screen's form for the proxy, over the capture whose options it changes. */
export function OptionsDialog(): ReactNode {
  const edit = useOptionsEdit((state) => state.edit);
  return edit?.shown && <OpenDialog focus={edit.focus} advice={edit.advice} />;
}
