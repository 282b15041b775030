import './shell.css';
import { type ReactNode, useEffect } from 'react';
import { printable } from '../../shared/format.ts';
import { Connecting } from '../browser/link-state.tsx';
import { useCapture } from '../capture/store.ts';
import { StartScreen } from '../start/start-screen.tsx';
import { ErrorBoundary } from '../widgets/error-boundary.tsx';
import { Failure } from '../widgets/placeholder.tsx';
import { OVERLAYS } from './parts.ts';
import { Workbench } from './workbench.tsx';

function Screen(): ReactNode {
  const failure = useCapture((state) => state.failure);
  const answered = useCapture((state) => state.revision >= 0);
  const captureId = useCapture((state) => state.capture?.id);
  if (failure) return <Failure title="Kaftap’s engine cannot be reached" message={failure} />;
  if (!answered) return <Connecting />;
  return captureId === undefined ? <StartScreen /> : <Workbench key={captureId} />;
}

export function App(): ReactNode {
  const subject = useCapture(({ capture }) => capture?.name ?? capture?.setup?.targets[0]);
  useEffect(() => {
    document.title = subject ? `${printable(subject)} – Kaftap` : 'Kaftap';
  }, [subject]);
  return (
    <ErrorBoundary>
      <Screen />
      {OVERLAYS.map(({ id, Component }) => (
        <Component key={id} />
      ))}
    </ErrorBoundary>
  );
}
