import type { Row } from '../../shared/describe/rows.ts';

export function rowTitle(row: Row): string {
  if (row.kind === 'event') return row.title;
  // A raw token has no header, and so no version on the wire.
  return row.version === null || row.labels.includes('raw-sasl') ? row.api : `${row.api} v${row.version}`;
}
