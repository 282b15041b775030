import './formats.css';
import { type ReactNode, useState } from 'react';
import type { DecodingState } from '../../../shared/api/decoding.ts';
import { counted, listed, printable } from '../../../shared/format.ts';
import { MAX_SCHEMA_BYTES } from '../../../shared/payloads/limits.ts';
import { useDecoding, useSchemasDialog } from '../../state/decoding.ts';
import { engine } from '../../state/engine/connection.ts';
import { Button } from '../../ui/button.tsx';
import { Dialog } from '../../ui/dialog.tsx';
import { FieldError } from '../../ui/field.tsx';
import { pickFiles } from '../../ui/pick-files.ts';
import { messageOf } from '../../ui/text.ts';
import { RegistryForm } from './registry-form.tsx';

function SchemaFiles({ state: { files, types } }: { state: DecodingState }): ReactNode {
  const [refusal, setRefusal] = useState<string>();
  const add = async (picked: File[]): Promise<void> => {
    try {
      // One byte past the limit is enough for the engine to refuse it.
      const read = picked.map(async (file) => ({
        name: file.name,
        text: await file.slice(0, MAX_SCHEMA_BYTES + 1).text(),
      }));
      const outcome = await engine.addSchemaFiles(await Promise.all(read));
      setRefusal(outcome.ok ? undefined : outcome.message);
    } catch (error) {
      setRefusal(messageOf(error));
    }
  };
  return (
    <section aria-label="Schema files">
      <h3>Schema files</h3>
      <p className="muted">
        {files.length > 0
          ? `${printable(listed(files, 8))}: ${counted(types.length, 'type')}. A record is decoded if just one fits, or if you choose one for its topic.`
          : 'For records without a registry. Add .avsc and .proto files, with those that they refer to.'}
      </p>
      <div className="schemas-row">
        <Button onClick={async () => add(await pickFiles(true))}>Add files…</Button>
        {files.length > 0 && (
          <Button look="quiet" onClick={() => engine.removeSchemaFiles()}>
            Remove all
          </Button>
        )}
      </div>
      {refusal && <FieldError message={refusal} />}
    </section>
  );
}

function OpenDialog(): ReactNode {
  const state = useDecoding();
  const close = (): void => useSchemasDialog.setState({ open: false });
  // The dialog gives its first field the focus, so it opens only once it has one.
  if (!state) return null;
  return (
    <Dialog title="Schemas" onClose={close} actions={<Button onClick={close}>Close</Button>}>
      <div className="schemas-dialog">
        <RegistryForm state={state} />
        <SchemaFiles state={state} />
      </div>
    </Dialog>
  );
}

export function SchemasDialog(): ReactNode {
  return useSchemasDialog(({ open }) => open) && <OpenDialog />;
}
