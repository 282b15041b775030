import './start.css';
import { Clapperboard, FolderOpen, History, Play, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { KeptCaptures } from '../../components/kept-captures.tsx';
import { ConfigImport } from '../../components/proxy-form/config-import.tsx';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { OtherRefusal } from '../../components/proxy-form/other-refusal.tsx';
import { TlsOptions } from '../../components/proxy-form/tls-options.tsx';
import { openCapture, tryDemo } from '../../state/capture-commands.ts';
import { host } from '../../state/engine/connection.ts';
import { checkLogin } from '../../state/forms/check-actions.ts';
import { editForm, startProxy, TEXT_OPTIONS, useStart } from '../../state/forms/proxy-form.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { FurtherOptions } from './further-options.tsx';
import { VersionOptions } from './version-options.tsx';

const askRecentTargets = (): Promise<string[]> => host.recentTargets();

function RecentTargets(): ReactNode {
  const targets = useAnswer(askRecentTargets);
  if (targets.state !== 'ready' || targets.value.length === 0) return null;
  return (
    <ul className="recent-targets" aria-label="Recent targets">
      {targets.value.map((target) => (
        <li key={target}>
          <Button title={target} onClick={() => editForm({ target })}>
            <History className="muted" /> <code className="clipped">{target}</code>
          </Button>
        </li>
      ))}
    </ul>
  );
}

export function StartScreen(): ReactNode {
  const starting = useStart((state) => state.starting);
  return (
    <main className="start">
      <header>
        <h1>Kaftap</h1>
        <p className="muted">Put it between a client and its broker, and see every frame that passes.</p>
      </header>
      <KeptCaptures />
      <form
        className="start-card"
        onSubmit={(event) => {
          event.preventDefault();
          void startProxy();
        }}
      >
        <OptionField option="target" autoFocus />
        <RecentTargets />
        <ConfigImport />
        <TlsOptions />
        <VersionOptions />
        <FurtherOptions />
        <div className="start-footer">
          <OtherRefusal fields={TEXT_OPTIONS} />
          <div className="start-actions">
            <Button type="submit" look="primary" disabled={starting}>
              <Play /> {starting ? 'Starting…' : 'Start proxy'}
            </Button>
            <Button onClick={checkLogin.run}>
              <ShieldCheck /> Check a login…
            </Button>
            <Button onClick={openCapture.run}>
              <FolderOpen /> Open a capture…
            </Button>
            <Button look="quiet" onClick={tryDemo.run}>
              <Clapperboard /> Try a demo
            </Button>
          </div>
        </div>
      </form>
      <p className="field-note">Passwords and tokens are masked before anything is stored or shown.</p>
    </main>
  );
}
