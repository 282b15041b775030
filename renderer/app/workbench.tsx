import { PanelLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useCapture } from '../state/capture.ts';
import { showView, useSidebar, useView } from '../state/navigation.ts';
import { Button } from '../ui/button.tsx';
import { ErrorBoundary } from '../ui/error-boundary.tsx';
import { commandHint } from '../ui/keys.tsx';
import { Split } from '../ui/split.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { FaultsPanel } from '../views/faults/faults-panel.tsx';
import { OutputPane } from '../views/run/output-pane.tsx';
import { allTrafficOnEscape, ConnectionList } from '../views/sidebar/connection-list.tsx';
import { FindingList } from '../views/sidebar/finding-list.tsx';
import { DemoGuide } from './demo-guide.tsx';
import { toggleSidebar } from './layout-commands.ts';
import { Notices } from './notices.tsx';
import { StatusBar } from './status-bar.tsx';
import { TopBar } from './top-bar.tsx';
import { VIEWS } from './views.ts';

function Sidebar(): ReactNode {
  return (
    <nav className="sidebar column" aria-label="Traffic" onKeyDown={allTrafficOnEscape}>
      <FindingList />
      <ConnectionList />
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

function ViewsAndOutput(): ReactNode {
  const hasOutput = useCapture(({ capture }) => capture?.run?.kind === 'command');
  if (!hasOutput) return <Views />;
  return (
    <Split
      id="output"
      label="Resize the output"
      orientation="vertical"
      first={{ content: <Views />, minSize: 160 }}
      second={{ content: <OutputPane />, defaultSize: '20%', minSize: 36 }}
    />
  );
}

export function Workbench(): ReactNode {
  const { hidden } = useSidebar();
  return (
    <div className="column">
      <TopBar />
      <main className="column">
        <Notices />
        <DemoGuide />
        <FaultsPanel />
        <Split
          id="workbench"
          label="Resize the sidebar"
          first={{ content: !hidden && <Sidebar />, defaultSize: '19%', minSize: 150, maxSize: '40%' }}
          second={{ content: <ViewsAndOutput /> }}
        />
      </main>
      <StatusBar />
    </div>
  );
}
