import { Bookmark, X } from 'lucide-react';
import { type ReactNode, useCallback, useEffect, useState } from 'react';
import type { Outcome } from '../../shared/api/engine.ts';
import { printable } from '../../shared/format.ts';
import { host } from '../transport/connection.ts';
import { Button } from '../widgets/button.tsx';
import { accepted, checkOptions, openProfile } from './actions.ts';
import { useCheck } from './store.ts';

export function ProfileBar(): ReactNode {
  const [names, setNames] = useState<string[]>([]);
  const [typed, setTyped] = useState('');
  const list = useCallback(async (change?: Outcome): Promise<void> => {
    if (change && !accepted(change)) return;
    const answer = await host.profileNames();
    if (accepted(answer)) setNames(answer.names);
  }, []);
  useEffect(() => void list(), [list]);

  const save = async (): Promise<void> =>
    list(await host.saveProfile(typed, checkOptions(), useCheck.getState().config?.id ?? null));
  const open = (name: string): Promise<void> => {
    setTyped(name);
    return openProfile(name);
  };
  return (
    <section className="profile-bar field" aria-label="Profiles">
      {names.length > 0 && (
        <ul>
          {names.map((name) => (
            <li key={name}>
              <Button onClick={() => open(name)}>
                <Bookmark className="muted" /> <span className="clipped">{printable(name)}</span>
              </Button>
              <Button
                look="quiet"
                aria-label={`Remove ${printable(name)}`}
                onClick={async () => list(await host.removeProfile(name))}
              >
                <X />
              </Button>
            </li>
          ))}
        </ul>
      )}
      <form
        onSubmit={(event) => {
          event.preventDefault();
          void save();
        }}
      >
        <input
          aria-label="Profile name"
          placeholder="Profile name"
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
        />
        <Button type="submit">Save profile</Button>
        <span className="field-note">Keeps these settings, without secrets</span>
      </form>
    </section>
  );
}
