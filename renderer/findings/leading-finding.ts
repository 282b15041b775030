import type { RowQuery } from '../../shared/describe/rows.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';

export function concerns(finding: Finding, { connection, client }: RowQuery): boolean {
  if (connection !== undefined) return finding.connections.includes(connection);
  return client === undefined || finding.clients.includes(client);
}

/** The one to show unasked: the newest failure. Of one connection's findings, the engine lists the best first. */
export function leadingFinding(findings: Finding[]): Finding | undefined {
  const severity = findings[0]?.severity;
  const newest = findings.findLast((finding) => finding.severity === severity);
  return findings.find(({ connections }) => connections[0] === newest?.connections[0]);
}
