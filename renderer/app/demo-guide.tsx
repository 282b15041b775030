import './demo-guide.css';
import type { ReactNode } from 'react';
import { useCapture } from '../state/capture.ts';
import { setFilter } from '../state/filter.ts';
import { showView, type ViewId } from '../state/navigation.ts';
import { selectScope } from '../state/selection.ts';
import { Button } from '../ui/button.tsx';
import { VIEWS } from './views.ts';

interface Sight {
  client: string;
  shows: string;
  view: ViewId;
  filter?: string;
}

/** The clients of e2e/lab/record-demo.ts. */
const SIGHTS: Sight[] = [
  { client: 'billing', shows: 'A wrong SCRAM password: the broker only hangs up', view: 'handshake' },
  { client: 'analytics', shows: 'An expired OAuth token, with its claims', view: 'handshake' },
  { client: 'legacy-monitor', shows: 'A good login in legacy raw SASL', view: 'handshake' },
  {
    client: 'checkout',
    shows: 'Three gzipped orders: select a request to read them',
    view: 'frames',
    filter: 'api == Produce',
  },
  { client: 'shipping', shows: 'A consumer whose Fetch range Kaftap narrowed', view: 'versions' },
  { client: 'picker-1', shows: 'A group that picker-2 joins and leaves', view: 'groups' },
  { client: 'picker-java', shows: 'Shares no assignor with that group', view: 'groups' },
];

function visit({ client, view, filter = '' }: Sight): void {
  selectScope({ client });
  setFilter(filter);
  showView(view);
}

/** Says what each of the demo's clients shows, and leads there. */
export function DemoGuide(): ReactNode {
  const isDemo = useCapture(({ capture }) => capture?.setup?.options.replay);
  if (!isDemo) return null;
  return (
    <details className="demo-guide" open>
      <summary>What this demo shows</summary>
      <ul>
        {SIGHTS.map((sight) => (
          <li key={sight.client}>
            <Button look="link" onClick={() => visit(sight)}>
              {sight.client} in {VIEWS.find(({ id }) => id === sight.view)?.title}
            </Button>{' '}
            <span className="muted">{sight.shows}</span>
          </li>
        ))}
      </ul>
    </details>
  );
}
