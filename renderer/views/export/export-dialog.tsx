import './export.css';
import { type ReactNode, useMemo, useState } from 'react';
import { create } from 'zustand';
import {
  EXPORT_FORMS,
  type ExportChoices,
  type ExportForm,
  type ExportPart,
  type ExportRequest,
  isReport,
} from '../../../shared/api/export.ts';
import { printable } from '../../../shared/format.ts';
import { currentCapture, onOtherCapture, useCapture } from '../../state/capture.ts';
import type { Command } from '../../state/command.ts';
import { host } from '../../state/engine/connection.ts';
import { useFilter } from '../../state/filter.ts';
import { showWritten } from '../../state/messages.ts';
import { useView } from '../../state/navigation.ts';
import { useSelection } from '../../state/selection.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FieldError } from '../../ui/field.tsx';
import { messageOf } from '../../ui/text.ts';
import { Preview } from './preview.tsx';

interface ExportState extends Required<ExportChoices> {
  open: boolean;
  form: ExportForm;
}

/**
 * The format and Anonymize last from one export to the next. Records and user names must be ticked each time.
 */
const useExport = create<ExportState>(() => ({
  open: false,
  form: 'md',
  anonymize: false,
  records: false,
  keepUsers: false,
}));

export const exportCapture: Command = {
  id: 'export',
  title: 'Export…',
  menu: 'File',
  shortcut: 'CmdOrCtrl+E',
  enabled: () => currentCapture()?.loading === null,
  run: () => useExport.setState({ open: true, records: false, keepUsers: false }),
};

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

/** What can be exported: the whole capture, the selected client or connection, and the filtered frames. */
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
function isVisibleInView({ part }: Offer): boolean {
  return !part.filter || useView.getState().view === 'frames';
}

interface ExportOptionProps {
  type?: 'checkbox';
  name: string;
  title: string;
  hint?: string;
  checked: boolean;
  disabled?: boolean;
  onChange(): void;
}

function ExportOption({ type, title, hint, ...input }: ExportOptionProps): ReactNode {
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
  const [chosen, choose] = useState(() => offers.findLast(isVisibleInView));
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
    showWritten('Exported', outcome.warning);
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
              <ExportOption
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
              <ExportOption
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
            <ExportOption
              type="checkbox"
              name="records"
              title="Include records"
              hint={isReport(form) ? 'A report holds none' : 'Keys, values and headers'}
              checked={records}
              disabled={anonymize || isReport(form)}
              onChange={() => useExport.setState({ records: !records })}
            />
            <ExportOption
              type="checkbox"
              name="keep-users"
              title="Keep user names"
              hint="Also those no broker confirmed"
              checked={keepUsers}
              disabled={anonymize}
              onChange={() => useExport.setState({ keepUsers: !keepUsers })}
            />
            <ExportOption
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
