import './export.css';
import { type ReactNode, useMemo, useState } from 'react';
import {
  EXPORT_FORMS,
  type ExportForm,
  type ExportPart,
  type ExportRequest,
  isReport,
} from '../../shared/api/export.ts';
import { printable } from '../../shared/format.ts';
import { useSelection } from '../capture/selection.ts';
import { onOtherCapture, useCapture } from '../capture/store.ts';
import { useFilter } from '../filter/store.ts';
import { showDone } from '../shell/toast-store.ts';
import { useView } from '../shell/view-store.ts';
import { messageOf } from '../text/error-message.ts';
import { host } from '../transport/connection.ts';
import { Button } from '../widgets/button.tsx';
import { Dialog } from '../widgets/dialog.tsx';
import { FieldError } from '../widgets/field.tsx';
import { Preview } from './preview.tsx';
import { useExport } from './store.ts';

const FORMS: Record<ExportForm, [title: string, hint: string]> = {
  md: ['Markdown report', 'For a ticket'],
  html: ['HTML report', 'One page for any browser'],
  kaftap: ['Kaftap capture', 'Opens here with every frame'],
  pcapng: ['pcapng', 'For Wireshark, without TLS'],
};

interface Offer {
  title: string;
  hint?: string;
  part: ExportPart;
}

/** The whole capture, then what the window has narrowed it to. */
function partsOnOffer(): Offer[] {
  const { scope } = useSelection.getState();
  const filter = useFilter.getState().applied;
  const offers: Offer[] = [{ title: 'Whole capture', part: {} }];
  if (scope.connection !== undefined) offers.push({ title: `Connection ${scope.connection}`, part: scope });
  else if (scope.client !== undefined) offers.push({ title: 'One client', hint: scope.client, part: scope });
  if (filter) offers.push({ title: 'Filtered frames', hint: filter, part: { ...scope, filter } });
  return offers;
}

/** A filter left behind in the Frames view must not silently keep the findings out of a report. */
function isInSight({ part }: Offer): boolean {
  return !part.filter || useView.getState().view === 'frames';
}

interface ChoiceProps {
  type?: 'checkbox';
  name: string;
  title: string;
  hint?: string;
  checked: boolean;
  disabled?: boolean;
  onChange(): void;
}

function Choice({ type, title, hint, ...input }: ChoiceProps): ReactNode {
  return (
    <label className="export-choice">
      <input type={type ?? 'radio'} {...input} />
      <span>
        {title}
        {hint && <small className="muted">{printable(hint, 120)}</small>}
      </span>
    </label>
  );
}

function close(): void {
  useExport.setState({ open: false });
}

onOtherCapture(close);

function OpenDialog({ capture }: { capture: number }): ReactNode {
  const { form, anonymize, ...wanted } = useExport();
  const records = wanted.records && !anonymize && !isReport(form);
  const keepUsers = wanted.keepUsers && !anonymize;
  const [offers] = useState(partsOnOffer);
  const [chosen, choose] = useState(() => offers.findLast(isInSight));
  const [busy, setBusy] = useState(false);
  const [impossible, setImpossible] = useState(false);
  const [refusal, setRefusal] = useState<string>();
  const request = useMemo(
    (): ExportRequest => ({ form, anonymize, records, keepUsers, part: chosen?.part ?? {} }),
    [form, anonymize, records, keepUsers, chosen],
  );

  async function write(): Promise<void> {
    setBusy(true);
    const outcome = await host
      .chooseAndExport(request, capture)
      .catch((error) => ({ ok: false, message: messageOf(error) }) as const);
    setBusy(false);
    setRefusal(outcome?.ok === false ? outcome.message : undefined);
    if (!outcome?.ok) return;
    close();
    showDone('Exported');
  }

  const actions = (
    <>
      {refusal && <FieldError message={refusal} />}
      <Button onClick={close}>{busy ? 'Close' : 'Cancel'}</Button>
      <Button look="primary" disabled={busy || impossible} onClick={write}>
        {busy ? 'Exporting…' : 'Export…'}
      </Button>
    </>
  );
  return (
    <Dialog title="Export" onClose={close} actions={actions}>
      <div className="export">
        <div className="export-choices">
          <fieldset>
            <legend className="section-title">Form</legend>
            {EXPORT_FORMS.map((each) => (
              <Choice
                key={each}
                name="form"
                title={FORMS[each][0]}
                hint={FORMS[each][1]}
                checked={each === form}
                onChange={() => useExport.setState({ form: each })}
              />
            ))}
          </fieldset>
          <fieldset>
            <legend className="section-title">Part</legend>
            {offers.map((offer) => (
              <Choice
                key={offer.title}
                name="part"
                title={offer.title}
                hint={offer.hint}
                checked={offer === chosen}
                onChange={() => choose(offer)}
              />
            ))}
            {offers.length === 1 && (
              <small className="muted">Select a connection or set a filter to export less.</small>
            )}
          </fieldset>
          <fieldset>
            <legend className="section-title">Contents</legend>
            <Choice
              type="checkbox"
              name="records"
              title="Include records"
              hint={isReport(form) ? 'A report holds none' : 'Keys, values and headers'}
              checked={records}
              disabled={anonymize || isReport(form)}
              onChange={() => useExport.setState({ records: !records })}
            />
            <Choice
              type="checkbox"
              name="keep-users"
              title="Keep user names"
              hint="Also those no broker confirmed"
              checked={keepUsers}
              disabled={anonymize}
              onChange={() => useExport.setState({ keepUsers: !keepUsers })}
            />
            <Choice
              type="checkbox"
              name="anonymize"
              title="Anonymize"
              hint="Replace names and addresses"
              checked={anonymize}
              onChange={() => useExport.setState({ anonymize: !anonymize })}
            />
          </fieldset>
        </div>
        <Preview key={JSON.stringify(request)} request={request} onFailed={setImpossible} />
      </div>
    </Dialog>
  );
}

export function ExportDialog(): ReactNode {
  const open = useExport((state) => state.open);
  const captureId = useCapture((state) => state.capture?.id);
  return open && captureId !== undefined ? <OpenDialog key={captureId} capture={captureId} /> : null;
}
