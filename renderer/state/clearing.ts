import type { ClientGroup } from '../../shared/diagnosis/connections.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';

/** How the capture stood when the user cleared the window. What was over by then is hidden, not deleted. */
export interface Clearing {
  rows: number;
  lastConnection: number;
  openConnections: number[];
  /** Each finding's count of connections, by key. */
  findings: Map<string, number>;
}

function anyStillActive({ lastConnection, openConnections }: Clearing, connections: number[]): boolean {
  return connections.some((id) => id > lastConnection || openConnections.includes(id));
}

/** A cleared finding comes back when another connection fails the same way. */
export function findingsSince(clearing: Clearing | null, findings: Finding[]): Finding[] {
  if (!clearing) return findings;
  return findings.filter(
    ({ key, connectionCount, connections }) =>
      clearing.findings.get(key) !== connectionCount || anyStillActive(clearing, connections),
  );
}

export function clientsSince(clearing: Clearing | null, groups: ClientGroup[]): ClientGroup[] {
  if (!clearing) return groups;
  return groups.flatMap((group) => {
    const connections = group.connections.filter(({ id, alikeIds }) =>
      anyStillActive(clearing, [id, ...alikeIds]),
    );
    return connections.length > 0 ? { ...group, connections } : [];
  });
}
