import { Bookmark, X } from 'lucide-react';
import { type FormEvent, type ReactNode, useEffect, useState } from 'react';
import { create } from 'zustand';
import type { Outcome } from '../../../shared/api/engine.ts';
import { printable } from '../../../shared/format.ts';
import { holdsPassword } from '../../../shared/secret-text.ts';
import { host } from '../../state/engine/connection.ts';
import { accepted, openProfile, profileOptions } from '../../state/forms/check-actions.ts';
import { useCheck } from '../../state/forms/check-form.ts';
import { useStart } from '../../state/forms/proxy-form.ts';
import { useTlsForm } from '../../state/forms/tls-form.ts';
import { Button } from '../../ui/button.tsx';

/** `saved` lasts until the next edit of the name or of a form that a profile is made from. */
const useProfiles = create<{ names: string[]; typed: string; saved: boolean }>(() => ({
  names: [],
  typed: '',
  saved: false,
}));

function noteEdit(): void {
  useProfiles.setState({ saved: false });
}

useCheck.subscribe(noteEdit);
useTlsForm.subscribe(noteEdit);
useStart.subscribe((now, before) => now.form !== before.form && noteEdit());

async function listAfter(change: Outcome): Promise<boolean> {
  if (!accepted(change)) return false;
  const answer = await host.profileNames();
  if (accepted(answer)) useProfiles.setState({ names: answer.names, saved: false });
  return answer.ok;
}

async function save(event: FormEvent): Promise<void> {
  event.preventDefault();
  const { form, config } = useCheck.getState();
  const options = profileOptions();
  // The password is never sent with a profile, so only the form can see it in the name.
  if (holdsPassword(options.login?.user ?? '', form.secret)) {
    accepted({ ok: false, option: 'user', message: 'The user name holds the password: give the name alone' });
    return;
  }
  const saved = await listAfter(
    await host.saveProfile(useProfiles.getState().typed, options, config?.id ?? null),
  );
  useProfiles.setState({ saved });
}

function open(name: string): Promise<void> {
  useProfiles.setState({ typed: name, saved: false });
  return openProfile(name);
}

export function ProfileList(): ReactNode {
  const names = useProfiles((state) => state.names);
  const [removed, setRemoved] = useState<string | null>(null);
  useEffect(() => void listAfter({ ok: true }), []);
  if (names.length === 0 && removed === null) return null;
  const remove = async (name: string): Promise<void> => {
    if (await listAfter(await host.removeProfile(name))) setRemoved(name);
  };
  const restore = async (name: string): Promise<void> => {
    if (await listAfter(await host.restoreProfile(name))) setRemoved(null);
  };
  return (
    <ul className="profile-list" aria-label="Profiles">
      {names.map((name) => (
        <li key={name}>
          <Button onClick={() => open(name)}>
            <Bookmark className="muted" /> <span className="clipped">{printable(name)}</span>
          </Button>
          <Button look="quiet" aria-label={`Remove ${printable(name)}`} onClick={() => remove(name)}>
            <X />
          </Button>
        </li>
      ))}
      {removed !== null && !names.includes(removed) && (
        <li key={removed}>
          <Button look="link" autoFocus onClick={() => restore(removed)}>
            Bring back {printable(removed)}
          </Button>
        </li>
      )}
    </ul>
  );
}

export function ProfileSaver(): ReactNode {
  const { typed, saved } = useProfiles();
  return (
    <form className="field profile-saver" onSubmit={save}>
      <input
        aria-label="Profile name"
        placeholder="Profile name"
        value={typed}
        onChange={({ target }) => useProfiles.setState({ typed: target.value, saved: false })}
      />
      <Button type="submit">Save profile</Button>
      <span className="field-note" aria-live="polite">
        {saved ? 'Saved' : 'Keeps these settings'}, without secrets{window.kaftap ? '' : ' or uploaded files'}
      </span>
    </form>
  );
}
