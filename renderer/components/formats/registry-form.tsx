import { type FormEvent, type ReactNode, useState } from 'react';
import type { DecodingState } from '../../../shared/api/decoding.ts';
import type { Outcome } from '../../../shared/api/engine.ts';
import { counted, printable } from '../../../shared/format.ts';
import { engine, host } from '../../state/engine/connection.ts';
import { readTlsFile } from '../../state/forms/tls-form.ts';
import { Button } from '../../ui/button.tsx';
import { Field, FieldError } from '../../ui/field.tsx';
import { pickFiles } from '../../ui/pick-files.ts';
import { messageOf } from '../../ui/text.ts';

function RegistryStatus({ state: { registry, schemas } }: { state: DecodingState }): ReactNode {
  const held = schemas > 0 ? ` The capture has ${counted(schemas, 'schema')}.` : '';
  const using = registry && `${registry.waiting ? 'Asking' : 'Using'} ${printable(registry.url)}.`;
  return (
    <>
      <p role="status" className="muted">
        {using ?? 'No registry is asked until you name one.'}
        {held}
      </p>
      {registry?.problem && <FieldError message={`${registry.problem}.`} />}
    </>
  );
}

/** The secret goes to the engine, and is gone from here once the dialog closes. */
export function RegistryForm({ state }: { state: DecodingState }): ReactNode {
  const [form, setForm] = useState({ url: state.registry?.url ?? '', user: '', secret: '', caPassword: '' });
  const [ca, setCa] = useState<File>();
  const [refusal, setRefusal] = useState<{ message: string; option?: string }>();
  const field = (name: keyof typeof form): { value: string; onChange(value: string): void } => ({
    value: form[name],
    onChange: (value) => setForm({ ...form, [name]: value }),
  });
  const attempt = async (action: () => Promise<Outcome | null>): Promise<void> => {
    setRefusal(undefined);
    const outcome = await action().catch((error): Outcome => ({ ok: false, message: messageOf(error) }));
    if (outcome && !outcome.ok) setRefusal(outcome);
  };
  const submit = (event: FormEvent): void => {
    event.preventDefault();
    void attempt(async () =>
      engine.setRegistry({ ...form, user: form.user.trim(), ca: ca && (await readTlsFile(ca)) }),
    );
  };
  const isAboutUrl = refusal?.option === 'schemaRegistry';
  return (
    <form onSubmit={submit} aria-label="Schema Registry">
      <Field
        label="Schema Registry"
        placeholder="http://localhost:8081"
        error={isAboutUrl ? refusal.message : undefined}
        {...field('url')}
      />
      <div className="schemas-pair">
        <Field label="User" hint="Leave it empty for a bearer token" {...field('user')} />
        <Field label="Password or token" type="password" hint="Never saved" {...field('secret')} />
      </div>
      {ca && !/\.(pem|crt|cer|der)$/i.test(ca.name) && (
        <Field label="Password of the trust store" type="password" {...field('caPassword')} />
      )}
      <div className="schemas-row">
        <Button type="submit" look="primary">
          Use this registry
        </Button>
        <Button onClick={async () => setCa((await pickFiles())[0])}>
          {ca ? printable(ca.name, 20) : 'Private CA…'}
        </Button>
        <Button onClick={() => attempt(() => host.chooseRegistryConfig())}>From a client’s file…</Button>
        {state.registry && (
          <Button look="quiet" onClick={() => attempt(() => engine.setRegistry(null))}>
            Stop using
          </Button>
        )}
      </div>
      {refusal && !isAboutUrl && <FieldError message={refusal.message} />}
      <RegistryStatus state={state} />
    </form>
  );
}
