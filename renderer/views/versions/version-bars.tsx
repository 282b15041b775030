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

interface BarProps {
  api: ApiVersionsRow;
  scale: number;
  /** With it, the bar shows what this client used, and without it the broker's range. */
  lane?: Lane;
}

function lookOf(version: number, { api, lane }: BarProps): string | null {
  if (lane) return lane.versions.includes(version) ? 'version-used' : null;
  if (holds(api.shown, version)) return 'version-shown';
  if (holds(api.offered, version)) return 'version-hidden';
  return holds(api.removed, version) ? 'version-none' : null;
}

/** The row's other columns say the same in words. */
export function VersionBar(props: BarProps): ReactNode {
  const { api, scale, lane } = props;
  const cell = (version: number): ReactNode => {
    const look = lookOf(version, props);
    if (!look) return <span key={version} className="version-cell" />;
    const removed = holds(api.removed, version) ? ' version-removed' : '';
    return (
      <span key={version} className={`version-cell ${look}${removed}`}>
        {version}
      </span>
    );
  };
  return (
    <div className={lane ? 'version-bar version-lane' : 'version-bar'} aria-hidden>
      {Array.from({ length: scale }, (_, version) => cell(version))}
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
