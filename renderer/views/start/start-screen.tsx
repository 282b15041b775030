import './start.css';
import { ArrowLeftRight, Clapperboard, FolderOpen, Plug, ShieldCheck, SquareTerminal } from 'lucide-react';
import { type ComponentProps, type ReactNode, useId } from 'react';
import { KeptCaptures } from '../../components/kept-captures.tsx';
import { openCapture, tryDemo } from '../../state/capture-commands.ts';
import { checkLogin } from '../../state/forms/check-actions.ts';
import { editRunForm, useRunForm, type Way } from '../../state/forms/run-form.ts';
import { ProxyOptions } from './proxy-options.tsx';
import { AttachOptions, NotInBrowser, RunOptions } from './run-options.tsx';

interface ChoiceProps extends Pick<ComponentProps<'button'>, 'onClick' | 'aria-expanded'> {
  icon: ReactNode;
  name: string;
  children: string;
}

function Choice({ icon, name, children, ...button }: ChoiceProps): ReactNode {
  const id = useId();
  return (
    <button type="button" className="start-choice" aria-label={name} aria-describedby={id} {...button}>
      {icon} <strong>{name}</strong>
      <span id={id} className="field-note">
        {children}
      </span>
    </button>
  );
}

export function StartScreen(): ReactNode {
  const chosen = useRunForm((state) => state.way);
  const opens = (way: Way): Pick<ChoiceProps, 'onClick' | 'aria-expanded'> => ({
    'aria-expanded': way === chosen,
    onClick: () => editRunForm({ way }),
  });
  const inBrowser = !window.kaftap;
  return (
    <main className="start">
      <header>
        <h1>Kaftap</h1>
        <p className="muted">
          See what your Kafka client and its broker say to each other, and why it fails.
        </p>
      </header>
      <KeptCaptures />
      <div className="start-choices">
        <Choice icon={<SquareTerminal />} name="Run a command" {...opens('run')}>
          {inBrowser ? 'Not from a browser' : 'Start your client unchanged, TLS and all'}
        </Choice>
        <Choice icon={<Plug />} name="Attach to a JVM" {...opens('attach')}>
          {inBrowser ? 'Not from a browser' : 'Watch one that is already running'}
        </Choice>
        <Choice icon={<ArrowLeftRight />} name="Proxy" {...opens('proxy')}>
          Point any client at Kaftap
        </Choice>
        <Choice icon={<FolderOpen />} name="Open a file…" onClick={openCapture.run}>
          A saved capture, a pcap or a pcapng
        </Choice>
        <Choice icon={<ShieldCheck />} name="Check a login…" onClick={checkLogin.run}>
          Try your settings without a client
        </Choice>
        <Choice icon={<Clapperboard />} name="Try a demo" onClick={tryDemo.run}>
          Recorded failures, with no Kafka needed
        </Choice>
      </div>
      {chosen === 'run' && (inBrowser ? <NotInBrowser /> : <RunOptions />)}
      {chosen === 'attach' && (inBrowser ? <NotInBrowser /> : <AttachOptions />)}
      {chosen === 'proxy' && <ProxyOptions />}
      <p className="field-note">Passwords and tokens are masked before anything is stored or shown.</p>
    </main>
  );
}
