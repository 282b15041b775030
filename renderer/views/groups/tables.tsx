import type { ReactNode } from 'react';
import type {
  GroupTimeline,
  PartitionLine,
  SeenOffset,
} from '../../../shared/diagnosis/diagnoser/group-timeline.ts';
import { formatDuration } from '../../../shared/format.ts';
import { showFrame } from '../../state/findings.ts';
import { Button } from '../../ui/button.tsx';
import { formatClock } from '../../ui/text.ts';

const NOT_SEEN = (
  <span className="muted" title="The capture does not show it">
    –
  </span>
);

function Figure({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <th scope="col" className="groups-figure" title={title}>
      {children}
    </th>
  );
}

export function RebalanceTable({ timeline }: { timeline: GroupTimeline }): ReactNode {
  const { rebalances, generationWord } = timeline;
  if (rebalances.length === 0) return <p className="muted">The capture shows no rebalance of this group.</p>;
  return (
    <table className="data-table groups-table" aria-label="Rebalances">
      <thead>
        <tr>
          <th scope="col">Rebalance</th>
          <th scope="col" className="groups-wide">
            What started it
          </th>
          <Figure title="The one that it led to">{generationWord}</Figure>
          <Figure title="From its cause until the last member had its partitions">Took</Figure>
          <Figure title="The longest that a partition had no working owner">Work stopped</Figure>
        </tr>
      </thead>
      <tbody>
        {rebalances.map(({ number, start, end, frame, cause, generation, stoppedMs }) => (
          <tr key={number}>
            <td className="groups-when">
              <span className="rebalance-number">{number}</span>{' '}
              <span className="mono muted">{formatClock(start)}</span>
            </td>
            <td>
              {cause}{' '}
              <Button look="link" onClick={() => showFrame(frame)}>
                frame {frame}
              </Button>
            </td>
            <td className="groups-figure mono">{generation ?? NOT_SEEN}</td>
            <td className="groups-figure mono">
              {end === null ? <span className="tone-warning">not ended</span> : formatDuration(end - start)}
            </td>
            <td className="groups-figure mono">
              {stoppedMs === null ? NOT_SEEN : formatDuration(stoppedMs)}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Offset({ seen }: { seen: SeenOffset | null }): ReactNode {
  return (
    <td className="groups-figure mono">
      {seen ? (
        <Button look="link" title={`Show frame ${seen.frame}`} onClick={() => showFrame(seen.frame)}>
          {seen.offset}
        </Button>
      ) : (
        NOT_SEEN
      )}
    </td>
  );
}

export function PartitionTable({ partitions }: { partitions: PartitionLine[] }): ReactNode {
  if (partitions.length === 0)
    return <p className="muted">The capture shows no partition assigned or committed in this group.</p>;
  return (
    <table className="data-table groups-table" aria-label="Partitions">
      <thead>
        <tr>
          <th scope="col">Partition</th>
          <th scope="col" className="groups-wide">
            Owner
          </th>
          <Figure title="The offset of the latest Fetch. The application may not have got that far">
            Position
          </Figure>
          <Figure title="As last committed, or as the coordinator last reported it">Committed</Figure>
          <Figure title="The end of the log, in the latest answer to a Fetch">High watermark</Figure>
          <Figure title="From the committed offset to the high watermark">Lag</Figure>
        </tr>
      </thead>
      <tbody>
        {partitions.map(({ topic, partition, owner, lastOwner, position, committed, highWatermark, lag }) => (
          <tr key={`${topic} ${partition}`}>
            <th scope="row" className="groups-partition mono">
              {topic}[{partition}]
            </th>
            <td>
              {owner ?? (
                <span className="muted">
                  {lastOwner ? `last held by ${lastOwner}` : 'no member in the capture'}
                </span>
              )}
            </td>
            <Offset seen={position} />
            <Offset seen={committed} />
            <Offset seen={highWatermark} />
            <td className="groups-figure mono">{lag?.toLocaleString('en-US') ?? NOT_SEEN}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
