import type { ReactNode } from 'react';
import type { ApiVersionsRow } from '../../../shared/api/traffic.ts';
import type { VersionRange } from '../../../shared/protocol/definition.ts';
import type { Lane } from './lanes.ts';

function holds(range: VersionRange | null, version: number): boolean {
  return !!range && version >= range.min && version <= range.max;
}

export function rangeText(range: VersionRange): string {
  return range.min === range.max ? `${range.min}` : `${range.min}–${range.max}`;
}

/** The broker's range, and below it a lane for each client. The row's other columns say the same in words. */
export function VersionBars({
  api,
  lanes,
  scale,
}: {
  api: ApiVersionsRow;
  lanes: Lane[];
  scale: number;
}): ReactNode {
  const versions = Array.from({ length: scale }, (_, version) => version);
  const cell = (version: number, look: string): ReactNode => (
    <span
      key={version}
      className={`version-cell ${look}${holds(api.removed, version) ? ' version-removed' : ''}`}
    >
      {version}
    </span>
  );
  const blank = (version: number): ReactNode => <span key={version} className="version-cell" />;
  const rangeCell = (version: number): ReactNode => {
    if (holds(api.shown, version)) return cell(version, 'version-shown');
    if (holds(api.offered, version)) return cell(version, 'version-hidden');
    return holds(api.removed, version) ? cell(version, 'version-none') : blank(version);
  };
  return (
    <div aria-hidden>
      <div className="version-bar">{versions.map(rangeCell)}</div>
      {lanes.map((lane) => (
        <div key={lane.filter} className="version-bar version-lane">
          {versions.map((version) =>
            lane.versions.includes(version) ? cell(version, 'version-used') : blank(version),
          )}
        </div>
      ))}
    </div>
  );
}

export function Legend(): ReactNode {
  const entries = [
    ['version-shown', 'shown to clients'],
    ['version-hidden', 'offered, but hidden by Kaftap'],
    ['version-used', 'used by a client'],
    ['version-none version-removed', 'removed in Kafka 4'],
  ];
  return (
    <ul className="version-legend muted">
      {entries.map(([look, meaning]) => (
        <li key={look}>
          <span className={`version-cell ${look}`} aria-hidden>
            3
          </span>
          {meaning}
        </li>
      ))}
    </ul>
  );
}
