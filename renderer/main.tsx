// First in the bundle, so that a view's styles can override a widget's.
import './ui/theme.css';
import './ui/widgets.css';
import './ui/controls.css';
import { createRoot } from 'react-dom/client';
import { App } from './app/app.tsx';
import { copyFocusedOnKey } from './app/copy-focused.ts';
import { keepFocus } from './app/focus.ts';
import { installCommands } from './app/install-commands.ts';
import { followTheme } from './app/theme-commands.ts';
import { followStatus } from './state/capture.ts';
import { host, windowCalls } from './state/engine/connection.ts';
import { followDiagnosis } from './state/findings.ts';
import { restoreLastSetUp } from './state/forms/set-ups.ts';
import { showError, showFailure } from './state/messages.ts';
import { keepPlaceAcrossReload } from './state/reload.ts';

window.addEventListener('unhandledrejection', (event) => showFailure(event.reason));
windowCalls.showError = showError;
installCommands();
copyFocusedOnKey();
keepFocus();
followTheme();
followDiagnosis();
keepPlaceAcrossReload();
void followStatus();
void restoreLastSetUp();
void host.takeLaunchRefusal().then((message) => message && showError(message));

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
