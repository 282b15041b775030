import { History, Play } from 'lucide-react';
import type { ReactNode } from 'react';
import { ConfigImport } from '../../components/proxy-form/config-import.tsx';
import { OptionField } from '../../components/proxy-form/option-field.tsx';
import { OtherRefusal } from '../../components/proxy-form/other-refusal.tsx';
import { TlsOptions } from '../../components/proxy-form/tls-options.tsx';
import { host } from '../../state/engine/connection.ts';
import { startProxy } from '../../state/forms/proxy-actions.ts';
import { editForm, TEXT_OPTIONS, useStart } from '../../state/forms/proxy-form.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { FurtherOptions } from './further-options.tsx';
import { SetUpList, SetUpSaver } from './set-ups.tsx';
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

export function ProxyOptions(): ReactNode {
  const starting = useStart((state) => state.starting);
  return (
    <form
      className="start-card"
      onSubmit={(event) => {
        event.preventDefault();
        void startProxy();
      }}
    >
      <SetUpList />
      <OptionField option="target" autoFocus />
      <RecentTargets />
      <ConfigImport />
      <TlsOptions />
      <VersionOptions />
      <FurtherOptions />
      <SetUpSaver />
      <div className="start-footer">
        <OtherRefusal fields={TEXT_OPTIONS} />
        <div className="start-actions">
          <Button type="submit" look="primary" disabled={starting}>
            <Play /> {starting ? 'Starting…' : 'Start proxy'}
          </Button>
        </div>
      </div>
    </form>
  );
}
