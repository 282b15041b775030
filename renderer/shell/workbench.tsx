import { PanelLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { commandHint } from '../commands/keys.tsx';
import { Button } from '../widgets/button.tsx';
import { ErrorBoundary } from '../widgets/error-boundary.tsx';
import { Split } from '../widgets/split.tsx';
import { Tabs } from '../widgets/tabs.tsx';
import { toggleSidebar } from './commands.ts';
import { Notices } from './notices.tsx';
import { SIDEBAR_SECTIONS, VIEWS } from './parts.ts';
import { StatusBar } from './status-bar.tsx';
import { TopBar } from './top-bar.tsx';
import { showView, useSidebar, useView } from './view-store.ts';

function Sidebar(): ReactNode {
  return (
    <nav className="sidebar column" aria-label="Traffic">
      {SIDEBAR_SECTIONS.map(({ id, Component }) => (
        <Component key={id} />
      ))}
    </nav>
  );
}

function Views(): ReactNode {
  const { view } = useView();
  const { hidden } = useSidebar();
  const shown = VIEWS.find(({ id }) => id === view);
  return (
    <div className="column">
      <div className="view-bar">
        <Button
          look="quiet"
          aria-label="Sidebar"
          aria-pressed={!hidden}
          title={commandHint(toggleSidebar)}
          onClick={toggleSidebar.run}
        >
          <PanelLeft />
        </Button>
        <Tabs label="Views" tabs={VIEWS} selected={view} onSelect={showView} />
        <div className="view-tools">{shown?.Tools && <shown.Tools />}</div>
      </div>
      <ErrorBoundary key={view}>{shown && <shown.Component />}</ErrorBoundary>
    </div>
  );
}

export function Workbench(): ReactNode {
  const { hidden } = useSidebar();
  return (
    <div className="column">
      <TopBar />
      <main className="column">
        <Notices />
        <Split
          id="workbench"
          label="Resize the sidebar"
          first={{ content: !hidden && <Sidebar />, defaultSize: '19%', minSize: 150, maxSize: '40%' }}
          second={{ content: <Views /> }}
        />
      </main>
      <StatusBar />
    </div>
  );
}
