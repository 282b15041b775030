import type { ReactNode } from 'react';
import { Split } from '../widgets/split.tsx';
import { Tabs } from '../widgets/tabs.tsx';
import { Notices } from './notices.tsx';
import { SIDEBAR_SECTIONS, VIEWS } from './parts.ts';
import { StatusBar } from './status-bar.tsx';
import { TopBar } from './top-bar.tsx';
import { showView, useSidebar, useView } from './view-store.ts';

function Sidebar(): ReactNode {
  return (
    <nav className="sidebar" aria-label="Traffic">
      {SIDEBAR_SECTIONS.map(({ id, Component }) => (
        <Component key={id} />
      ))}
    </nav>
  );
}

function Views(): ReactNode {
  const { view } = useView();
  const shown = VIEWS.find(({ id }) => id === view);
  return (
    <div className="column">
      {VIEWS.length > 1 && <Tabs label="Views" tabs={VIEWS} selected={view} onSelect={showView} />}
      {shown && <shown.Component />}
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
