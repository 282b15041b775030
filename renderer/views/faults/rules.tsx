import { Pencil, RotateCw, Trash2 } from 'lucide-react';
import { type FormEvent, type ReactNode, useRef, useState } from 'react';
import { parseRule } from '../../../shared/faults/rule.ts';
import { type FaultStatus, isArmed } from '../../../shared/faults/rule-set.ts';
import { counted, printable } from '../../../shared/format.ts';
import { armRule, removeRule, switchAllOff, switchRule } from '../../state/faults.ts';
import { showFailure } from '../../state/messages.ts';
import { Button } from '../../ui/button.tsx';
import { Field } from '../../ui/field.tsx';
import { messageOf } from '../../ui/text.ts';

const MAX_SHOWN = 1000;

function RuleLine(props: { status: FaultStatus; onEdit(): void }): ReactNode {
  const { rule, on, hits, left } = props.status;
  const text = printable(rule, MAX_SHOWN);
  return (
    <li>
      <label>
        <input
          type="checkbox"
          role="switch"
          checked={on}
          aria-checked={on}
          onChange={() => switchRule(rule, !on).catch(showFailure)}
        />
        <code className={isArmed(props.status) ? undefined : 'muted'}>{text}</code>
      </label>
      <span className="fault-hits muted">
        {counted(hits, 'hit')}
        {on && left !== null && (left === 0 ? ', used up' : `, ${left} left`)}
      </span>
      {on && left === 0 && (
        <Button
          look="quiet"
          aria-label={`Repeat ${text}`}
          title="Repeat"
          onClick={() => armRule(rule).catch(showFailure)}
        >
          <RotateCw />
        </Button>
      )}
      <Button look="quiet" aria-label={`Edit ${text}`} title="Edit" onClick={props.onEdit}>
        <Pencil />
      </Button>
      <Button
        look="quiet"
        aria-label={`Remove ${text}`}
        title="Remove"
        onClick={() => removeRule(rule).catch(showFailure)}
      >
        <Trash2 />
      </Button>
    </li>
  );
}

interface Draft {
  text: string;
  /** The rule that it is to replace. */
  former?: string;
  error?: string;
}

export function Rules({ faults }: { faults: FaultStatus[] }): ReactNode {
  const [draft, setDraft] = useState<Draft>({ text: '' });
  const form = useRef<HTMLFormElement>(null);
  const submit = async (event: FormEvent): Promise<void> => {
    event.preventDefault();
    try {
      // The engine's refusal would also quote the rule, which is in the field already.
      parseRule(draft.text);
      await armRule(draft.text.trim(), draft.former);
      setDraft((now) => (now === draft ? { text: '' } : now));
    } catch (error) {
      setDraft((now) => ({ ...now, error: messageOf(error) }));
    }
  };
  return (
    <section aria-label="Rules">
      <div className="fault-heading">
        <h3 className="section-title">Rules</h3>
        {faults.length > 1 && (
          <>
            <span className="muted">The first that fits a request hits it.</span>
            <Button look="link" onClick={() => switchAllOff().catch(showFailure)}>
              Switch all off
            </Button>
          </>
        )}
      </div>
      {faults.length === 0 ? (
        <p className="muted">None yet. A rule applies at once, and its faults are real to the client.</p>
      ) : (
        <ul className="fault-rules">
          {faults.map((status, at) => (
            <RuleLine
              key={at}
              status={status}
              onEdit={() => {
                setDraft({ text: status.rule, former: status.rule });
                form.current?.querySelector('input')?.focus();
              }}
            />
          ))}
        </ul>
      )}
      <form ref={form} className="fault-form" onSubmit={submit}>
        <Field
          label={draft.former ? 'Edit the rule' : 'Your own rule'}
          placeholder="ACTION [times N] [when FILTER]"
          hint="delay 3s, error NAME, lose-reply, disconnect, throttle 2s, refuse-login, expire-session 5s"
          value={draft.text}
          error={draft.error}
          onChange={(text) => setDraft({ text, former: text ? draft.former : undefined })}
        />
        <Button type="submit">{draft.former ? 'Replace' : 'Add'}</Button>
      </form>
    </section>
  );
}
