import type { FieldNode, FrameForm, RowDetail } from '../../shared/describe/frame-detail.ts';
import { counted, printable } from '../../shared/format.ts';
import { rowTitle } from '../frames/row-title.ts';

function fieldLines({ name, value, meaning, change, children = [] }: FieldNode, depth: number): string[] {
  const notes = [meaning, change && `${change.from} → ${change.to ?? 'removed'}: ${change.reason}`];
  const note = notes.flatMap((each) => (each ? ` (${printable(each)})` : [])).join('');
  return [
    `${'  '.repeat(depth)}${printable(name)}: ${value}${note}`.trimEnd(),
    ...children.flatMap((child) => fieldLines(child, depth + 1)),
  ];
}

/** A row with all its fields, as plain text for a ticket or a chat. */
export function rowText(detail: RowDetail, form: FrameForm): string {
  const place = `connection ${detail.connection}, ${new Date(detail.time).toISOString()}`;
  const title = printable(rowTitle(detail));
  if (detail.kind === 'event') {
    return [`${title}, ${place}`, ...detail.facts.map(({ name, value }) => `  ${name}: ${value}`)].join('\n');
  }
  const labels = detail.labels.length > 0 ? ` [${detail.labels.join(', ')}]` : '';
  return [
    `${title} ${detail.direction}, frame ${detail.id}, ${place}, ${counted(detail.size, 'byte')}${labels}`,
    ...(detail[form] ?? detail.received).fields.flatMap((field) => fieldLines(field, 1)),
    ...(detail.problem ? [printable(detail.problem)] : []),
  ].join('\n');
}
