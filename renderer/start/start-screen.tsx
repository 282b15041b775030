import './start.css';
import { Clapperboard, FolderOpen, History, Play, ShieldCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { KeptCaptures } from '../browser/kept-captures.tsx';
import { openCapture } from '../capture/commands.ts';
import { checkLogin } from '../check/actions.ts';
import { ConfigImport } from '../check/config-import.tsx';
import { TlsOptions } from '../tls/tls-options.tsx';
import { host } from '../transport/connection.ts';
import { useAnswer } from '../transport/use-answer.ts';
import { Button } from '../widgets/button.tsx';
import { tryDemo } from './demo.ts';
import { FurtherOptions } from './further-options.tsx';
import { OptionField } from './option-field.tsx';
import { OtherRefusal } from './other-refusal.tsx';
import { editForm, startProxy, TEXT_OPTIONS, useStart } from './store.ts';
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
        <OptionField
          option="target"
          label="Broker address"
          placeholder="kafka.example.org:9092"
          hint="What your client has as bootstrap.servers today"
          autoFocus
        />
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
