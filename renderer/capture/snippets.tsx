import './waiting.css';
import { Copy } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ClientSettings } from '../../shared/tls/client-settings.ts';
import { copyText } from '../shell/toast-store.ts';
import { Button } from '../widgets/button.tsx';
import { Tabs } from '../widgets/tabs.tsx';

/** Lines to paste into a client, with a tab for each library. `children` are further buttons. */
export function Snippets({
  settings,
  children,
}: {
  settings: ClientSettings[];
  children?: ReactNode;
}): ReactNode {
  const [chosen, choose] = useState('Java');
  const text = settings.find(({ client }) => client === chosen)?.lines.join('\n') ?? '';
  const tabs = settings.map(({ client }) => ({ id: client, title: client }));
  return (
    <section className="snippets" aria-label="Client settings">
      <Tabs label="Client library" tabs={tabs} selected={chosen} onSelect={choose} />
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
