import type { ReactNode } from 'react';
import type { ApiVersionsRow } from '../../shared/api/traffic.ts';
import type { VersionRange } from '../../shared/protocol/definition.ts';

function holds(range: VersionRange | null, version: number): boolean {
  return !!range && version >= range.min && version <= range.max;
}

export function rangeText(range: VersionRange): string {
  return range.min === range.max ? `${range.min}` : `${range.min}–${range.max}`;
}

/** A cell for each version below `scale`. The row's other columns say the same in words. */
export function VersionBars({ api, scale }: { api: ApiVersionsRow; scale: number }): ReactNode {
  return (
    <div className="version-bar" aria-hidden>
      {Array.from({ length: scale }, (_, version) => version).map((version) => {
        const offered = holds(api.offered, version);
        const kind = holds(api.shown, version) ? 'shown' : offered ? 'hidden' : 'none';
        const removed = holds(api.removed, version);
        const used = api.used.some((use) => use.version === version);
        return (
          <span
            key={version}
            className={`version-cell version-${kind}${removed ? ' version-removed' : ''}${used ? ' version-used' : ''}`}
          >
            {(offered || used || removed) && version}
          </span>
        );
      })}
    </div>
  );
}

export function Legend(): ReactNode {
  const entries = [
    ['version-shown', 'shown to clients'],
    ['version-hidden', 'offered, but hidden by Kaftap'],
    ['version-shown version-used', 'used'],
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
