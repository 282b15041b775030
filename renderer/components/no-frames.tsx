import './no-frames.css';
import { Eraser, Inbox, ListFilter, Pause, Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import { clientAddress } from '../../shared/api/client-address.ts';
import { addressSettings } from '../../shared/clients/families.ts';
import { recordSearchFor } from '../../shared/filter/record-search.ts';
import { useCapture } from '../state/capture.ts';
import { setFilter, useFilter } from '../state/filter.ts';
import { useListBounds } from '../state/list-bounds.ts';
import { showRecords } from '../state/records.ts';
import { selectScope, useSelection } from '../state/selection.ts';
import { Button } from '../ui/button.tsx';
import { Loading, Placeholder } from '../ui/placeholder.tsx';
import { Prose } from '../ui/prose.tsx';
import { ClientSettingsPanel, Snippets } from './client-settings.tsx';
import { HiddenRows, useHiddenRows } from './hidden-rows.tsx';
import { NoHookedTraffic } from './no-hooked-traffic.tsx';

/** Why a client may not have connected. A proxy cannot tell which applies, so all are listed. */
const CAUSES_OF_SILENCE = [
  {
    cause: 'The client still has its old address.',
    remedy: 'Restart it. An environment variable or a second settings file may override your change.',
  },
  {
    cause: 'It runs in a container or on another machine.',
    remedy:
      'There, `localhost` is not this machine. Under “Options…”, give a listen address and an advertise host that it can reach.',
  },
  {
    cause: 'It is waiting for an OAuth token.',
    remedy:
      'librdkafka opens no socket until it has one, and confluent-kafka-python before 2.13 runs `oauth_cb` only inside `poll()`. Call `poll(0)` after creating the client.',
  },
  {
    cause: 'Its OAuth callback fails.',
    remedy: 'It may throw, or give the expiry as a duration where seconds since the epoch are due.',
  },
  {
    cause: 'It has had nothing to do yet.',
    remedy: 'Some clients connect only when they first send, poll or ask for metadata.',
  },
];

/** Shown in place of a view while no client has connected. */
function Waiting({ address }: { address: string }): ReactNode {
  return (
    <section className="waiting" aria-label="Waiting for a client">
      <header>
        <Radio className="tone-ok" />
        <h2>Waiting for a client</h2>
        <p className="muted">Give your client this address, leave its login as it is, and start it.</p>
      </header>
      <ClientSettingsPanel>
        <Snippets settings={addressSettings(address)} />
      </ClientSettingsPanel>
      <h3 className="section-title">Possible causes, if nothing arrives</h3>
      <ul>
        {CAUSES_OF_SILENCE.map(({ cause, remedy }) => (
          <li key={cause}>
            {cause}{' '}
            <span className="muted">
              <Prose text={remedy} />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}

export function NoMatches({ of }: { of: 'frame' | 'record' }): ReactNode {
  const inRecords = recordSearchFor(useFilter((state) => state.applied));
  const recording = useCapture((state) => state.capture?.recording);
  const scoped = useSelection(({ scope }) => Object.keys(scope).length > 0);
  const { cleared, held } = useHiddenRows();
  const title =
    cleared + held > 0
      ? `Matching ${of}s may be hidden`
      : `No ${of} matches the filter${recording ? ' yet' : ''}`;
  return (
    <Placeholder icon={<ListFilter />} title={title}>
      <HiddenRows />
      {inRecords && <p>A word alone is looked for in the summaries of frames, not in their records.</p>}
      {inRecords && (
        <Button look="primary" onClick={() => showRecords(inRecords)}>
          Search keys and values
        </Button>
      )}
      {scoped && <p>Only the client or connection that is chosen in the sidebar was searched.</p>}
      {scoped && <Button onClick={() => selectScope({})}>Search all traffic</Button>}
      <Button onClick={() => setFilter('')}>Show without the filter</Button>
    </Placeholder>
  );
}

export function NoFrames(): ReactNode {
  const capture = useCapture((state) => state.capture);
  const { cleared, pausedAt } = useListBounds();
  const filtered = useFilter((state) => state.applied !== '');
  if (!capture || capture.loading !== null) return <Loading />;
  if (filtered && capture.rows > 0) return <NoMatches of="frame" />;
  if (pausedAt !== null) {
    return (
      <Placeholder icon={<Pause />} title="The list is paused">
        <HiddenRows />
      </Placeholder>
    );
  }
  if (cleared) {
    return (
      <Placeholder icon={<Eraser />} title="No frames since you cleared">
        <HiddenRows />
      </Placeholder>
    );
  }
  if (capture.connections > 0) return <Placeholder icon={<Inbox />} title="No frames here" />;
  if (capture.run) return <NoHookedTraffic run={capture.run} />;
  if (capture.recording && capture.setup) return <Waiting address={clientAddress(capture.setup)} />;
  if (capture.recording) {
    return (
      <Placeholder icon={<Inbox />} title="Waiting for Kafka packets">
        <p>Start or restart the client now. Its login is at the start of a connection.</p>
      </Placeholder>
    );
  }
  return <Placeholder icon={<Inbox />} title="This capture holds no traffic" />;
}
