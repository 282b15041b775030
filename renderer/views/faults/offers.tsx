// Rules to add with one click: the presets, or those that suit one request.
import { type ReactNode, useCallback, useEffect, useRef } from 'react';
import { PRESETS } from '../../../shared/faults/presets.ts';
import type { FaultSuggestion } from '../../../shared/faults/suggestions.ts';
import { printable } from '../../../shared/format.ts';
import { engine } from '../../state/engine/connection.ts';
import { armRule, type FaultTarget, useFaultPanel } from '../../state/faults.ts';
import { showFailure } from '../../state/messages.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { Unanswered } from '../../ui/placeholder.tsx';

/** The first takes over the panel's focus, unless the user has moved it while they loaded. */
function Buttons({ offers }: { offers: readonly FaultSuggestion[] }): ReactNode {
  const list = useRef<HTMLDivElement>(null);
  const target = useFaultPanel((state) => state.target);
  // The same frame may be asked for again.
  useEffect(() => {
    if (list.current?.closest('.faults:focus')) list.current.querySelector('button')?.focus();
  }, [target]);
  return (
    <div className="fault-offers" ref={list}>
      {offers.map(({ title, rule }) => (
        <Button key={title} title={printable(rule)} onClick={() => armRule(rule).catch(showFailure)}>
          {title}
        </Button>
      ))}
    </div>
  );
}

function Suggestions({ row }: { row: number }): ReactNode {
  const answer = useAnswer(useCallback(() => engine.faultsFor(row), [row]));
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="This frame could not be read" />;
  if (answer.value.length === 0)
    return <p className="muted">Kaftap cannot tell which Kafka request this is, so no rule can name it.</p>;
  return <Buttons offers={answer.value} />;
}

export function Offers({ target }: { target: FaultTarget | null }): ReactNode {
  const title = target ? `Fail the next request like frame ${target.id}` : 'Presets';
  return (
    <section aria-label={title}>
      <div className="fault-heading">
        <h3 className="section-title">{title}</h3>
        {target && (
          <Button look="link" onClick={() => useFaultPanel.setState({ target: null })}>
            Presets
          </Button>
        )}
      </div>
      {target ? <Suggestions key={target.row} row={target.row} /> : <Buttons offers={PRESETS} />}
    </section>
  );
}
