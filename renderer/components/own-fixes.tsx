import { Wrench } from 'lucide-react';
import type { ReactNode } from 'react';
import { type Phrase, settingsIn } from '../../shared/options/phrase.ts';
import { currentCapture, useCapture } from '../state/capture.ts';
import { newCapture } from '../state/capture-commands.ts';
import { type OwnFix, ownFixes } from '../state/forms/own-fixes.ts';
import { useStart } from '../state/forms/proxy-form.ts';
import { editRunForm } from '../state/forms/run-form.ts';
import { Button } from '../ui/button.tsx';
import { pickFiles } from '../ui/pick-files.ts';

async function apply({ picks, run }: OwnFix): Promise<void> {
  if (useStart.getState().starting) return;
  const files = picks ? await pickFiles(picks === 'several') : [];
  if (!picks || files.length > 0) await run(files);
}

function setUpAnother(): void {
  editRunForm({ way: 'proxy' });
  newCapture.run();
}

/** A button for each of Kaftap's own options that a fix names. */
export function OwnFixes({ fix }: { fix: Phrase }): ReactNode {
  // The set-up is a new object in every status, so this count stands for it.
  const changes = useCapture(({ capture }) => capture?.changeable && capture.optionChanges);
  const setup = changes === undefined ? undefined : currentCapture()?.setup;
  const fixes = setup ? ownFixes(fix, setup) : [];
  if (setup ? fixes.length === 0 : !settingsIn(fix).some(({ owner }) => owner === 'kaftap')) return null;
  return (
    <div className="finding-actions finding-fixes">
      {fixes.map((each) => (
        <Button key={each.title} onClick={() => apply(each)}>
          <Wrench /> {each.title}
        </Button>
      ))}
      {!setup && <Button onClick={setUpAnother}>Start a new proxy…</Button>}
    </div>
  );
}
