import { type KeyboardEvent, type ReactNode, useId, useState } from 'react';
import type { ApiVersionsRow } from '../../../shared/api/traffic.ts';
import { shownCapture } from '../../state/capture.ts';
import { engine } from '../../state/engine/connection.ts';
import { showDone, showFailure } from '../../state/messages.ts';
import { FieldError } from '../../ui/field.tsx';

/** Enter or leaving the field applies it, and Escape takes back what was typed. */
export function CapField({ api }: { api: ApiVersionsRow }): ReactNode {
  const errorId = useId();
  // Not read when the cap is applied: the field also loses the focus when its capture goes.
  const [capture] = useState(shownCapture);
  const [draft, setDraft] = useState<{ text: string; over: string; error?: string; sent?: boolean } | null>(
    null,
  );
  // The typed text is dropped once the engine reports a cap other than the one shown when typing began.
  const edit = draft?.over === api.cap ? draft : null;
  if (draft && !edit) setDraft(null);

  const apply = async (): Promise<void> => {
    if (!edit || edit.sent || edit.text === api.cap) return;
    setDraft({ ...edit, sent: true });
    const outcome = await engine.setCap(api.key, edit.text, capture);
    if (outcome.ok)
      showDone(`${api.name} is ${edit.text.trim() ? 'capped' : 'no longer capped'} for new connections`);
    else setDraft({ ...edit, sent: true, error: outcome.message });
  };
  const onKeyDown = ({ key }: KeyboardEvent): void => {
    if (key === 'Enter') apply().catch(showFailure);
    if (key === 'Escape') setDraft(null);
  };
  return (
    <>
      <input
        className="control version-cap"
        aria-label={`Cap for ${api.name}`}
        aria-invalid={!!edit?.error}
        aria-describedby={errorId}
        placeholder="min..max"
        spellCheck={false}
        maxLength={60}
        value={edit?.text ?? api.cap}
        onChange={(event) => setDraft({ text: event.target.value, over: api.cap })}
        onBlur={() => apply().catch(showFailure)}
        onKeyDown={onKeyDown}
      />
      <div id={errorId} className="version-cap-error">
        {edit?.error && <FieldError message={edit.error} />}
      </div>
    </>
  );
}
