import './client-settings.css';
import { Copy, Lock, LockOpen } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ClientSettings, ClientSetup } from '../../shared/clients/snippets.ts';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import { engine } from '../state/engine/connection.ts';
import { copyText } from '../state/messages.ts';
import { useAnswer } from '../state/use-answer.ts';
import { Badge } from '../ui/badge.tsx';
import { Button } from '../ui/button.tsx';
import { FieldError } from '../ui/field.tsx';
import { Tabs } from '../ui/tabs.tsx';

/** Lines to paste into a client, with a tab for each library. `children` are further buttons. */
export function Snippets({
  settings,
  label = 'Client library',
  children,
}: {
  settings: ClientSettings[];
  /** What the tabs choose between. */
  label?: string;
  children?: ReactNode;
}): ReactNode {
  const [chosen, choose] = useState(settings[0]?.client ?? '');
  const text = settings.find(({ client }) => client === chosen)?.lines.join('\n') ?? '';
  const tabs = settings.map(({ client }) => ({ id: client, title: client }));
  return (
    <section className="snippets" aria-label="Client settings">
      <Tabs label={label} tabs={tabs} selected={chosen} onSelect={choose} />
      <div className="snippet">
        <pre className="mono">{text}</pre>
        <Button onClick={() => copyText(text, `the settings for ${chosen}`)}>
          <Copy /> Copy
        </Button>
        {children}
      </div>
    </section>
  );
}

/** The settings follow a change of the proxy's options. */
const REFRESH_MS = 500;

const askClientSetup = (): Promise<ClientSetup | null> => engine.clientSetup();

/** The settings to paste into a client. If the proxy uses no TLS, `children` are shown instead. */
export function ClientSettingsPanel({ children }: { children?: ReactNode }): ReactNode {
  const answer = useAnswer(askClientSetup, { afterMs: REFRESH_MS });
  if (answer.state === 'failed') return <FieldError message={answer.message} />;
  if (answer.state === 'loading') return null;
  if (!answer.value) return children;
  const { settings, localCa } = answer.value;
  return (
    <Snippets settings={settings}>
      {localCa && (
        <Button
          title="For a client that cannot read that file"
          onClick={() => copyText(localCa, 'the CA certificate')}
        >
          <Copy /> Copy CA certificate
        </Button>
      )}
    </Snippets>
  );
}

/** Says whether clients connect with TLS or in plaintext. A click shows their settings. */
export function ListenerTransport({ options }: { options: ProxyOptions }): ReactNode {
  if (!options.tls && !options.listenTls) return null;
  return (
    <>
      <Button look="quiet" title="Settings for clients" popoverTarget="client-settings">
        {options.listenTls ? <Lock /> : <LockOpen />} {options.listenTls ? 'TLS' : 'plaintext'}
      </Button>
      <div id="client-settings" popover="auto" className="top-bar-popover">
        <ClientSettingsPanel />
      </div>
    </>
  );
}

export function BrokerTransport({ options }: { options: ProxyOptions }): ReactNode {
  if (!options.tls) return options.listenTls ? <Badge tone="neutral">plaintext</Badge> : null;
  if (options.skipVerify) return <Badge tone="error">TLS, not verified</Badge>;
  return options.skipNameCheck ? (
    <Badge tone="warning">TLS, name not checked</Badge>
  ) : (
    <Badge tone="ok">TLS</Badge>
  );
}
