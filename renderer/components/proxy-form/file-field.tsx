import { FileKey, X } from 'lucide-react';
import { type ReactNode, useId, useRef } from 'react';
import type { TlsFileOption } from '../../../shared/api/tls-files.ts';
import { printable } from '../../../shared/format.ts';
import { OPTIONS } from '../../../shared/options/proxy-options.ts';
import { useCheck } from '../../state/forms/check-form.ts';
import { useStart } from '../../state/forms/proxy-form.ts';
import { useTlsForm } from '../../state/forms/tls-form.ts';
import { Button } from '../../ui/button.tsx';

export function FileField({ option }: { option: TlsFileOption }): ReactNode {
  const { label, otherwise } = OPTIONS[option];
  const id = useId();
  const picker = useRef<HTMLInputElement>(null);
  const file = useTlsForm(({ files }) => files[option]);
  const imported = useCheck(({ config }) => config?.tlsFiles[option]);
  const refused = useStart(({ refusal }) => refusal?.option === option);
  const choose = (chosen: File | undefined): void =>
    useTlsForm.setState(({ files }) => ({ files: { ...files, [option]: chosen } }));
  return (
    <div className="field tls-file" data-refused={refused}>
      <label htmlFor={id}>{label}</label>
      <div className="tls-file-choice">
        <Button id={id} title={file && printable(file.name)} onClick={() => picker.current?.click()}>
          <FileKey className="muted" />{' '}
          <span className="clipped">{file ? printable(file.name) : 'Choose…'}</span>
        </Button>
        {file && (
          <Button
            look="quiet"
            aria-label={`Remove ${printable(file.name)}`}
            onClick={() => choose(undefined)}
          >
            <X />
          </Button>
        )}
      </div>
      {!file && (
        <span className="field-note">{imported ? `Imported: ${printable(imported)}` : otherwise}</span>
      )}
      <input
        ref={picker}
        type="file"
        hidden
        onChange={({ target }) => {
          choose(target.files?.[0] ?? file);
          // Otherwise choosing the same file again would go unnoticed.
          target.value = '';
        }}
      />
    </div>
  );
}
