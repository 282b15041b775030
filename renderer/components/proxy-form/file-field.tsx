import { FileKey, X } from 'lucide-react';
import { type DragEvent, type ReactNode, useId, useState } from 'react';
import type { TlsFileOption } from '../../../shared/api/tls-files.ts';
import { printable } from '../../../shared/format.ts';
import { OPTIONS } from '../../../shared/options/proxy-options.ts';
import { useCheck } from '../../state/forms/check-form.ts';
import { useOptionsEdit } from '../../state/forms/proxy-actions.ts';
import { useStart } from '../../state/forms/proxy-form.ts';
import { chooseFile, fileLabels, useTlsForm } from '../../state/forms/tls-form.ts';
import { Button } from '../../ui/button.tsx';
import { pickFiles } from '../../ui/pick-files.ts';

export function FileField({ option }: { option: TlsFileOption }): ReactNode {
  const { label, otherwise } = OPTIONS[option];
  const id = useId();
  const [dragged, setDragged] = useState(false);
  const name = useTlsForm((form) => fileLabels(form)[option]);
  const missing = useTlsForm(({ files, missing }) => !files[option] && !!missing[option]);
  const editing = useOptionsEdit(({ edit }) => edit !== null);
  const imported = useCheck(({ config }) => (editing ? undefined : config?.tlsFiles[option]));
  const refused = useStart(({ refusal }) => refusal?.option === option);
  const pick = async (): Promise<void> => {
    const [file] = await pickFiles();
    if (file) chooseFile(option, file);
  };
  const drop = (event: DragEvent): void => {
    event.preventDefault();
    setDragged(false);
    const [file, another] = event.dataTransfer.files;
    if (another) useStart.setState({ refusal: { option, message: `Drop one file on “${label}”` } });
    else if (file) chooseFile(option, file);
  };
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: its button does the same for the keyboard
    <div
      className="field tls-file"
      data-refused={refused}
      data-dragged={dragged}
      onDragOver={(event) => {
        event.preventDefault();
        setDragged(true);
      }}
      onDragLeave={() => setDragged(false)}
      onDrop={drop}
    >
      <label htmlFor={id}>{label}</label>
      <div className="tls-file-choice">
        <Button id={id} title={name && printable(name)} onClick={pick}>
          <FileKey className="muted" /> <span className="clipped">{name ? printable(name) : 'Choose…'}</span>
        </Button>
        {name && (
          <Button
            look="quiet"
            aria-label={`Remove ${printable(name)}`}
            onClick={() => chooseFile(option, undefined)}
          >
            <X />
          </Button>
        )}
      </div>
      {missing && <span className="field-note">Not kept: choose it again</span>}
      {!name && (
        <span className="field-note">{imported ? `Imported: ${printable(imported)}` : otherwise}</span>
      )}
    </div>
  );
}
