import './no-frames.css';
import { Inbox, Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import type { RunStatus } from '../../shared/api/run.ts';
import { printable } from '../../shared/format.ts';
import { environmentTexts } from '../../shared/hooks/environment-text.ts';
import { useDiagnosis } from '../state/findings.ts';
import { Placeholder } from '../ui/placeholder.tsx';
import { Prose } from '../ui/prose.tsx';
import { Snippets } from './client-settings.tsx';

export function VariablesToPaste({ variables }: { variables: Record<string, string> }): ReactNode {
  const settings = environmentTexts(variables).map(({ place, lines }) => ({ client: place, lines }));
  return <Snippets settings={settings} label="Where to paste" />;
}

function Remarks({ remarks }: { remarks: string[] }): ReactNode {
  return (
    <ul>
      {remarks.map((remark) => (
        <li key={remark}>
          <Prose text={remark} />
        </li>
      ))}
    </ul>
  );
}

const ABOUT_VARIABLES = [
  'They can stay in a run configuration. They still work after a restart or an upgrade of Kaftap, and do nothing while it is not waiting.',
  'A program looks for Kaftap once, as it starts. Restart one that is already running.',
  'If your run configuration already sets one of them, keep its value behind Kaftap’s.',
];

/** Shown in place of a view while the hooks have reported no connection. */
export function NoHookedTraffic({ run }: { run: RunStatus }): ReactNode {
  const seen = useDiagnosis((state) => state.seen);
  if (run.running && run.variables) {
    return (
      <section className="waiting" aria-label="Waiting for a program">
        <header>
          <Radio className="tone-ok" />
          <h2>Waiting for a program</h2>
          <p className="muted">Start your Java, Python or Node client with these environment variables.</p>
        </header>
        <VariablesToPaste variables={run.variables} />
        <Remarks remarks={ABOUT_VARIABLES} />
      </section>
    );
  }
  if (run.running) {
    return (
      <Placeholder icon={<Radio />} title="No Kafka traffic yet">
        <p>
          Nothing has been seen of {printable(run.name)}. Some clients connect only when they first send or
          poll.
        </p>
      </Placeholder>
    );
  }
  return (
    <section className="waiting" aria-label="Nothing seen">
      <header>
        <Inbox className="muted" />
        <h2>Nothing seen</h2>
        <p className="muted">No client connected to a broker where Kaftap could see it.</p>
      </header>
      <Remarks remarks={seen.concat(run.ifSilent ?? [])} />
    </section>
  );
}
