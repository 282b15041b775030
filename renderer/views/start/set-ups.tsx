import { Bookmark, X } from 'lucide-react';
import { type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import type { Outcome } from '../../../shared/api/engine.ts';
import type { NamedSetUp } from '../../../shared/api/set-ups.ts';
import { printable } from '../../../shared/format.ts';
import { host } from '../../state/engine/connection.ts';
import { useStart } from '../../state/forms/proxy-form.ts';
import { currentSetUp, openSetUp } from '../../state/forms/set-ups.ts';
import { useTlsForm } from '../../state/forms/tls-form.ts';
import { Button } from '../../ui/button.tsx';

const useSetUps = create<{ named: NamedSetUp[]; failure: string | null }>(() => ({
  named: [],
  failure: null,
}));

async function list(): Promise<void> {
  const answer = await host.setUps();
  useSetUps.setState(answer.ok ? { named: answer.named, failure: null } : { failure: answer.message });
}

async function listAfter(change: Outcome): Promise<boolean> {
  useStart.setState({ refusal: change.ok ? null : change });
  await list();
  return change.ok;
}

export function SetUpList(): ReactNode {
  const { named, failure } = useSetUps();
  const [removed, setRemoved] = useState<NamedSetUp | null>(null);
  useEffect(() => void list(), []);
  if (failure) return <p className="tone-warning">Options are not remembered: {printable(failure, 500)}</p>;
  if (named.length === 0 && !removed) return null;
  const remove = async (setUp: NamedSetUp): Promise<void> => {
    if (await listAfter(await host.removeSetUp(setUp.name))) setRemoved(setUp);
  };
  const restore = async (setUp: NamedSetUp): Promise<void> => {
    if (await listAfter(await host.saveSetUp(setUp.name, setUp))) setRemoved(null);
  };
  return (
    <ul className="set-ups" aria-label="Set-ups">
      {named.map((setUp) => (
        <li key={setUp.name}>
          <Button title={printable(setUp.options.target)} onClick={() => openSetUp(setUp)}>
            <Bookmark className="muted" /> <span className="clipped">{printable(setUp.name)}</span>
          </Button>
          <Button look="quiet" aria-label={`Remove ${printable(setUp.name)}`} onClick={() => remove(setUp)}>
            <X />
          </Button>
        </li>
      ))}
      {removed && !named.some(({ name }) => name === removed.name) && (
        <li>
          <Button look="link" autoFocus onClick={() => restore(removed)}>
            Bring back {printable(removed.name)}
          </Button>
        </li>
      )}
    </ul>
  );
}

export function SetUpSaver(): ReactNode {
  const [name, setName] = useState('');
  const current = [name, useStart((state) => state.form), useTlsForm()];
  const [savedAs, setSavedAs] = useState<typeof current>([]);
  const saved = current.every((part, at) => part === savedAs[at]);
  const save = async (): Promise<void> => {
    if (await listAfter(await host.saveSetUp(name, await currentSetUp()))) setSavedAs(current);
  };
  return (
    <div className="field set-up-saver">
      <input
        aria-label="Set-up name"
        placeholder="Set-up name"
        value={name}
        onChange={({ target }) => setName(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return;
          event.preventDefault();
          void save();
        }}
      />
      <Button onClick={save}>Save set-up</Button>
      <span className="field-note" aria-live="polite">
        {saved ? 'Saved' : 'Keeps these options'}, without passwords or keys
      </span>
    </div>
  );
}
