import { toHex } from '../../shared/bytes.ts';
import type { FrameDetail, FrameForm, RowDetail } from '../../shared/describe/frame-detail.ts';
import { counted, formatBytes } from '../../shared/format.ts';
import { MAX_COPIED_BYTES } from '../../shared/limits.ts';
import { selectRow, useSelection } from '../capture/selection.ts';
import type { Command } from '../commands/command.ts';
import { copyText, showError, showNote } from '../shell/toast-store.ts';
import { engine } from '../transport/connection.ts';
import { rowText } from './row-text.ts';
import { useDetail } from './store.ts';

export function onSelectedRow(act: (detail: RowDetail) => unknown): Pick<Command, 'enabled' | 'run'> {
  return {
    enabled: () => useSelection.getState().row !== null,
    async run() {
      const { row } = useSelection.getState();
      const detail = row === null ? null : await engine.rowDetail(row);
      if (detail) await act(detail);
    },
  };
}

function shownForm(detail: RowDetail): FrameForm {
  const rewritten = detail.kind === 'frame' && detail.forwarded !== null;
  return rewritten && useDetail.getState().tab === 'forwarded' ? 'forwarded' : 'received';
}

function fitsClipboard({ received }: FrameDetail): boolean {
  if (received.length <= MAX_COPIED_BYTES) return true;
  showError(
    `A frame over ${formatBytes(MAX_COPIED_BYTES)} is too large to copy. “kaftap show --json” prints it.`,
  );
  return false;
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
    if (detail.kind === 'frame' && !fitsClipboard(detail)) return;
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
    if (detail.kind !== 'frame') return showNote('This row is no frame, so it has no bytes');
    if (!fitsClipboard(detail)) return;
    const form = shownForm(detail);
    const bytes = await engine.frameBytes(detail.row, form, 0, detail[form]?.length ?? 0);
    await copyText(toHex(bytes), `${counted(bytes.length, 'byte')} as hex`);
  }),
};
