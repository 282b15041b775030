import { Play, RefreshCw } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { BROWSER_RUNS_NOTHING } from '../../../shared/api/run.ts';
import { printable } from '../../../shared/format.ts';
import { OtherRefusal } from '../../components/proxy-form/other-refusal.tsx';
import { TlsOptions } from '../../components/proxy-form/tls-options.tsx';
import { host } from '../../state/engine/connection.ts';
import { TEXT_OPTIONS } from '../../state/forms/proxy-form.ts';
import { editRunForm, startRun, useRunForm } from '../../state/forms/run-form.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { Field, FieldError } from '../../ui/field.tsx';
import { Prose } from '../../ui/prose.tsx';

export function NotInBrowser(): ReactNode {
  return (
    <div className="start-card">
      <p>
        <Prose text={BROWSER_RUNS_NOTHING} />
      </p>
    </div>
  );
}

async function chooseFolder(): Promise<void> {
  const folder = await host.chooseFolder();
  if (folder !== null) editRunForm({ folder });
}

export function RunOptions(): ReactNode {
  const { line, folder, target, starting, refusal } = useRunForm();
  const errorOf = (option: string | undefined): string | undefined =>
    refusal?.option === option ? refusal?.message : undefined;
  const other = errorOf(undefined);
  return (
    <form
      className="start-card"
      onSubmit={(event) => {
        event.preventDefault();
        void startRun({ kind: 'command', line, folder, target });
      }}
    >
      <Field
        label="Command"
        placeholder="java -jar billing.jar"
        hint="As you type it in a terminal. Java, Python and Node clients are read, in child processes too. It is not stored."
        value={line}
        error={errorOf('line')}
        onChange={(line) => editRunForm({ line })}
        autoFocus
      />
      <div className="folder-field">
        <Field
          label="Working folder"
          placeholder="Your home folder"
          value={folder}
          error={errorOf('folder')}
          onChange={(folder) => editRunForm({ folder })}
        />
        <Button onClick={chooseFolder}>Choose…</Button>
      </div>
      <Field
        label="Broker address, for other runtimes"
        placeholder="Only for kcat, Go, .NET and the like"
        hint="Kaftap puts a proxy's address in its place, in the command and the environment."
        value={target}
        error={errorOf('target')}
        onChange={(target) => editRunForm({ target })}
      />
      {target.trim() && <TlsOptions />}
      <div className="start-footer">
        {target.trim() && <OtherRefusal fields={TEXT_OPTIONS} />}
        {other && <FieldError message={other} />}
        <div className="start-actions">
          <Button type="submit" look="primary" disabled={starting}>
            <Play /> {starting ? 'Starting…' : 'Run'}
          </Button>
          <Button disabled={starting} onClick={() => startRun({ kind: 'environment' })}>
            Use my IDE or terminal
          </Button>
        </div>
      </div>
    </form>
  );
}

const askJvms = (): ReturnType<typeof host.listJvms> => host.listJvms();

function Jvms(): ReactNode {
  const answer = useAnswer(askJvms);
  const starting = useRunForm((state) => state.starting);
  if (answer.state === 'loading') return <p className="muted">Looking for JVMs…</p>;
  if (answer.state === 'failed') return <FieldError message={answer.message} />;
  if (!answer.value.ok) return <FieldError message={answer.value.message} />;
  const { jvms } = answer.value;
  if (jvms.length === 0)
    return <p>No JVM of yours has loaded a Kafka client. Start yours, then look again.</p>;
  return (
    <ul className="jvms" aria-label="JVMs">
      {jvms.map(({ pid, name }) => (
        <li key={pid}>
          <code className="clipped">{printable(name)}</code> <span className="muted">process {pid}</span>
          <Button
            aria-label={`Attach to process ${pid}`}
            disabled={starting}
            onClick={() => startRun({ kind: 'attach', pid })}
          >
            Attach
          </Button>
        </li>
      ))}
    </ul>
  );
}

export function AttachOptions(): ReactNode {
  const [looks, setLooks] = useState(0);
  const { starting, refusal } = useRunForm();
  return (
    <div className="start-card">
      <p className="muted">
        Open connections are read from their next frame. The JVM goes on as before when Kaftap detaches.
      </p>
      <Jvms key={looks} />
      <div className="start-footer">
        {refusal && <FieldError message={refusal.message} />}
        <div className="start-actions">
          <Button disabled={starting} onClick={() => setLooks(looks + 1)}>
            <RefreshCw /> {starting ? 'Attaching…' : 'Look again'}
          </Button>
        </div>
      </div>
    </div>
  );
}
