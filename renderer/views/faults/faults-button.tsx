import './faults.css';
import { Zap } from 'lucide-react';
import type { ReactNode } from 'react';
import { isArmed } from '../../../shared/faults/rule-set.ts';
import { counted } from '../../../shared/format.ts';
import { useCapture } from '../../state/capture.ts';
import { toggleFaults, useFaultPanel } from '../../state/faults.ts';
import { Button } from '../../ui/button.tsx';
import { commandHint } from '../../ui/keys.tsx';

/** For the top bar. It stands out while a rule can still hit. */
export function FaultsButton(): ReactNode {
  const armed = useCapture(({ capture }) => capture?.faults?.filter(isArmed).length ?? 0);
  const open = useFaultPanel((state) => state.open);
  const name = armed > 0 ? `${counted(armed, 'fault')} on` : 'Faults';
  return (
    <Button
      data-faults={armed > 0 ? 'on' : 'off'}
      aria-label={name}
      aria-expanded={open}
      title={commandHint(toggleFaults)}
      onClick={toggleFaults.run}
    >
      <Zap /> <span className="faults-name">{name}</span>
      {armed > 0 && <span className="faults-count">{armed}</span>}
    </Button>
  );
}
