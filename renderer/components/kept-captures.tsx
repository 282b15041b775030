// A browser does not tell whether it stored a download, so the server keeps a copy until the command ends.
import './kept-captures.css';
import { FileText } from 'lucide-react';
import type { ReactNode } from 'react';
import type { KeptCapture } from '../../shared/api/host.ts';
import { printable } from '../../shared/format.ts';
import { showRefusal } from '../state/capture-commands.ts';
import { host } from '../state/engine/connection.ts';
import { useAnswer } from '../state/use-answer.ts';
import { Button } from '../ui/button.tsx';

const askKeptCaptures = (): Promise<KeptCapture[]> => host.keptCaptures();

function useKeptCaptures(): KeptCapture[] {
  const answer = useAnswer(askKeptCaptures, { afterMs: 500 });
  return answer.state === 'ready' ? answer.value : [];
}

/** For the start screen. */
export function KeptCaptures(): ReactNode {
  const kept = useKeptCaptures();
  if (kept.length === 0) return null;
  return (
    <section className="kept-captures" aria-label="Kept captures">
      <p className="field-note">
        Kaftap keeps these until it ends. If one is not in your downloads, open it and save it again.
      </p>
      <ul>
        {kept.map(({ id, name, target }) => (
          <li key={id}>
            <Button onClick={async () => showRefusal(await host.openKept(id, null))}>
              <FileText className="muted" /> {printable(name)}
              <code className="clipped muted">{printable(target)}</code>
            </Button>
          </li>
        ))}
      </ul>
    </section>
  );
}

/** For the status bar, in place of "Not saved". */
export function KeptNote({ capture }: { capture: number }): ReactNode {
  if (!useKeptCaptures().some(({ id }) => id === capture)) return null;
  return <span title="Check your downloads. Kaftap keeps a copy until it ends">Sent to the browser</span>;
}
