import { toHex } from '../../../../shared/bytes.ts';
import type {
  FieldNode,
  FrameDetail,
  FrameForm,
  RowDetail,
} from '../../../../shared/describe/frame-detail.ts';
import { counted, formatBytes, printable } from '../../../../shared/format.ts';
import { MAX_COPIED_BYTES } from '../../../../shared/limits.ts';
import type { Command } from '../../../state/command.ts';
import { engine } from '../../../state/engine/connection.ts';
import { copyText, showError, showNote } from '../../../state/messages.ts';
import { onSelectedRow, selectRow } from '../../../state/selection.ts';
import { rowTitle } from '../../../ui/row-labels.tsx';
import { useDetail } from './store.ts';

function fieldLines({ name, value, meaning, change, children = [] }: FieldNode, depth: number): string[] {
  const notes = [meaning, change && `${change.from} → ${change.to ?? 'removed'}: ${change.reason}`];
  const note = notes.flatMap((each) => (each ? ` (${printable(each)})` : [])).join('');
  return [
    `${'  '.repeat(depth)}${printable(name)}: ${value}${note}`.trimEnd(),
    ...children.flatMap((child) => fieldLines(child, depth + 1)),
  ];
}

/** A row with all its fields, as plain text for a ticket or a chat. */
function rowText(detail: RowDetail, form: FrameForm): string {
  const time = new Date(detail.time).toISOString();
  const place = detail.connection ? `connection ${detail.connection}, ${time}` : time;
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

function shownForm(detail: RowDetail): FrameForm {
  const rewritten = detail.kind === 'frame' && detail.forwarded !== null;
  return rewritten && useDetail.getState().tab === 'forwarded' ? 'forwarded' : 'received';
}

function fitsClipboard(length: number): boolean {
  if (length <= MAX_COPIED_BYTES) return true;
  showError(
    `A frame over ${formatBytes(MAX_COPIED_BYTES)} is too large to copy. “kaftap show --json” prints it.`,
  );
  return false;
}

export async function copyBytes(
  { row }: FrameDetail,
  form: FrameForm,
  start: number,
  end: number,
): Promise<void> {
  if (!fitsClipboard(end - start)) return;
  const bytes = await engine.frameBytes(row, form, start, end - start);
  await copyText(toHex(bytes), `${counted(bytes.length, 'byte')} as hex`);
}

export const goToPartner: Command = {
  id: 'go-to-partner',
  title: 'Matching Request or Response',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+J',
  ...onSelectedRow((detail) => {
    if (detail.kind === 'frame' && detail.partner) selectRow(detail.partner.row);
    else showNote('This row has no matching request or response');
  }),
};

export const copyAsText: Command = {
  id: 'copy-as-text',
  title: 'Copy Frame as Text',
  menu: 'Edit',
  ...onSelectedRow((detail) => copyText(rowText(detail, shownForm(detail)), 'as text')),
};

export const copyAsJson: Command = {
  id: 'copy-as-json',
  title: 'Copy Frame as JSON',
  menu: 'Edit',
  shortcut: 'CmdOrCtrl+Shift+C',
  ...onSelectedRow(async (detail) => {
    if (detail.kind === 'frame' && !fitsClipboard(detail.received.length)) return;
    const json = await engine.rowJson(detail.row);
    if (json) await copyText(json, 'as JSON');
  }),
};

export const copyAsHex: Command = {
  id: 'copy-as-hex',
  title: 'Copy Frame as Hex',
  menu: 'Edit',
  shortcut: 'CmdOrCtrl+Shift+X',
  ...onSelectedRow(async (detail) => {
    if (detail.kind !== 'frame') return showNote('This row is not a frame, so it has no bytes');
    const form = shownForm(detail);
    await copyBytes(detail, form, 0, detail[form]?.length ?? 0);
  }),
};
