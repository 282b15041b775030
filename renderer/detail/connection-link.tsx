import type { ReactNode } from 'react';
import { selectScope, useSelection } from '../capture/selection.ts';
import { showView } from '../shell/view-store.ts';
import { Button } from '../widgets/button.tsx';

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
