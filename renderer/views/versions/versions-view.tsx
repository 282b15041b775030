import './versions.css';
import { GitCompareArrows, Inbox } from 'lucide-react';
import { type ReactNode, useCallback } from 'react';
import { create } from 'zustand';
import type { ApiVersionsRow, VersionTable } from '../../../shared/api/traffic.ts';
import { NoFrames } from '../../components/no-frames.tsx';
import { isProxying, resetWithCapture, useCapture } from '../../state/capture.ts';
import { showDiff } from '../../state/diff.ts';
import { engine } from '../../state/engine/connection.ts';
import type { View } from '../../state/navigation.ts';
import { useAnswer } from '../../state/use-answer.ts';
import { Button } from '../../ui/button.tsx';
import { Checkbox, Scroller, Select, Toolbar } from '../../ui/controls.tsx';
import { Placeholder, Unanswered } from '../../ui/placeholder.tsx';
import { ApiRow } from './api-row.tsx';
import { Legend } from './version-bars.tsx';

const REFRESH_MS = 500;
/** Cells in a bar. A broker may claim any range, and the numbers beside the bar tell the rest. */
const MAX_SCALE = 32;

/** A null `broker` follows the one that answered last. */
const useVersions = create<{ broker: string | null; busyOnly: boolean }>(() => ({
  broker: null,
  busyOnly: false,
}));
resetWithCapture(useVersions);

function isBusy({ used, reasons, cap }: ApiVersionsRow): boolean {
  return used.length > 0 || reasons.length > 0 || cap !== '';
}

function Tools({ table: { brokers, broker, counted } }: { table: VersionTable }): ReactNode {
  const chosen = useVersions();
  const compare = (): void => {
    const [own, other] = [true, false].map((wanted) =>
      brokers.find(({ address }) => (address === broker) === wanted),
    );
    showDiff('versions', {
      left: own ? { id: own.connection } : null,
      right: other ? { id: other.connection } : null,
    });
  };
  return (
    <Toolbar>
      {broker === null ? (
        <p className="muted">No broker has listed its versions, so only those that clients used are known.</p>
      ) : (
        <>
          <Select
            label="Broker"
            value={chosen.broker ?? ''}
            onChange={(address) => useVersions.setState({ broker: address || null })}
          >
            <option value="">
              Latest answer: {brokers.find(({ address }) => address === broker)?.title}
            </option>
            {brokers.map(({ address, title }) => (
              <option key={address} value={address}>
                {title}
              </option>
            ))}
          </Select>
          <Button onClick={compare}>
            <GitCompareArrows /> Compare brokers
          </Button>
        </>
      )}
      <Checkbox checked={chosen.busyOnly} onChange={(busyOnly) => useVersions.setState({ busyOnly })}>
        Only used or changed
      </Checkbox>
      {counted < 1 && <span className="muted">Counting… {Math.floor(counted * 100)}%</span>}
      <div className="toolbar-end">
        <Legend />
      </div>
    </Toolbar>
  );
}

function VersionsView(): ReactNode {
  const { broker, busyOnly } = useVersions();
  const empty = useCapture((state) => state.capture?.connections === 0);
  const recording = useCapture((state) => isProxying(state.capture));
  const answer = useAnswer(
    useCallback(() => engine.versions(broker), [broker]),
    { afterMs: REFRESH_MS, partial: ({ counted }) => counted < 1 },
  );
  if (empty) return <NoFrames />;
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The versions could not be read" />;
  const table = answer.value;
  if (table.apis.length === 0)
    return (
      <Placeholder icon={<Inbox />} title="No versions seen">
        <p>No Kafka request could be read in this capture.</p>
      </Placeholder>
    );
  // Sorted by use alone, not by `isBusy`: a row must stay where it is while its cap is edited.
  const usedFirst = table.apis.toSorted(
    (one, other) => Number(other.used.length > 0) - Number(one.used.length > 0),
  );
  const apis = busyOnly ? usedFirst.filter(isBusy) : usedFirst;
  const highest = apis.flatMap(({ offered, used }) => [
    offered?.max ?? 0,
    ...used.map(({ version }) => version),
  ]);
  const scale = Math.min(MAX_SCALE, highest.reduce((most, version) => Math.max(most, version), 0) + 1);
  return (
    <div className="column">
      <Tools table={table} />
      <Scroller label="Versions">
        <table className="data-table versions-table" aria-label="API versions">
          <thead>
            <tr>
              {['API', 'Broker', 'Shown', 'Versions', 'Used by', 'Cap'].map((title) => (
                <th key={title} scope="col">
                  {title}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {apis.map((api) => (
              <ApiRow
                key={api.key}
                api={api}
                scale={scale}
                known={table.broker !== null}
                editable={recording && table.mode !== 'off'}
              />
            ))}
          </tbody>
        </table>
      </Scroller>
    </div>
  );
}

declare module '../../state/navigation.ts' {
  interface ViewIds {
    versions: true;
  }
}

export const versionsView: View<'versions'> = {
  id: 'versions',
  title: 'Versions',
  Component: VersionsView,
  commands: [],
};
