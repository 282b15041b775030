import type { ReactNode } from 'react';
import { showView } from '../../../state/navigation.ts';
import { selectScope, useSelection } from '../../../state/selection.ts';
import { Button } from '../../../ui/button.tsx';

export function ConnectionLink({ connection }: { connection: number }): ReactNode {
  const show = (): void => {
    // Unless another connection is picked, the view draws that of the selected row.
    if ((useSelection.getState().scope.connection ?? connection) !== connection) selectScope({});
    showView('handshake');
  };
  return (
    <Button look="link" title="Show its handshake" onClick={show}>
      connection {connection}
    </Button>
  );
}
