import { Copy, Lock, LockOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import type { ProxyOptions } from '../../shared/options/proxy-options.ts';
import type { ClientSetup } from '../../shared/tls/client-settings.ts';
import { Snippets } from '../capture/snippets.tsx';
import { copyText } from '../shell/toast-store.ts';
import { engine } from '../transport/connection.ts';
import { useAnswer } from '../transport/use-answer.ts';
import { Badge } from '../widgets/badge.tsx';
import { Button } from '../widgets/button.tsx';
import { FieldError } from '../widgets/field.tsx';

const askClientSetup = (): Promise<ClientSetup | null> => engine.clientSetup();

/** The lines to paste into a client. `children` stand in when the proxy has no TLS of its own. */
export function ClientSettings({ children }: { children?: ReactNode }): ReactNode {
  const answer = useAnswer(askClientSetup);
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

/** The transport towards clients, with their settings behind it. */
export function ListenerTransport({ options }: { options: ProxyOptions }): ReactNode {
  if (!options.tls && !options.listenTls) return null;
  return (
    <>
      <Button look="quiet" title="Settings for clients" popoverTarget="client-settings">
        {options.listenTls ? <Lock /> : <LockOpen />} {options.listenTls ? 'TLS' : 'plaintext'}
      </Button>
      <div id="client-settings" popover="auto" className="broker-listeners">
        <ClientSettings />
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
