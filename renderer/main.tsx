import './theme.css';
import { createRoot } from 'react-dom/client';
import { followStatus } from './capture/store.ts';
import { installCommands } from './commands/install.ts';
import { followDiagnosis } from './findings/store.ts';
import { App } from './shell/app.tsx';
import { showError, showFailure } from './shell/toast-store.ts';
import { host, windowCalls } from './transport/connection.ts';

window.addEventListener('unhandledrejection', (event) => showFailure(event.reason));
windowCalls.showError = showError;
installCommands();
followDiagnosis();
void followStatus();
void host.takeLaunchRefusal().then((message) => message && showError(message));

const root = document.getElementById('root');
if (root) createRoot(root).render(<App />);
