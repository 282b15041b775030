import { SchemasDialog } from '../components/formats/schemas-dialog.tsx';
import './app.css';
import { type ReactNode, useEffect } from 'react';
import { printable } from '../../shared/format.ts';
import { useCapture } from '../state/capture.ts';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { Failure } from '../ui/placeholder.tsx';
import { ExportDialog } from '../views/export/export-dialog.tsx';
import { OptionsDialog } from '../views/start/options-dialog.tsx';
import { StartScreen } from '../views/start/start-screen.tsx';
import { FileDrop } from './file-drop.tsx';
import { Connecting, LinkState } from './link-state.tsx';
import { Question, Toast } from './messages.tsx';
import { Palette } from './palette.tsx';
import { ShortcutSheet } from './shortcut-sheet.tsx';
import { VIEWS } from './views.ts';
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
      <Palette />
      <ShortcutSheet />
      {VIEWS.map(({ id, Overlay }) => Overlay && <Overlay key={id} />)}
      <ExportDialog />
      <SchemasDialog />
      <OptionsDialog />
      <FileDrop />
      <Question />
      <Toast />
      <LinkState />
    </ErrorBoundary>
  );
}
