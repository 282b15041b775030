import { selectRow, useSelection } from '../capture/selection.ts';
import type { Command } from '../commands/command.ts';
import { engine } from '../transport/connection.ts';

export const goToPartner: Command = {
  id: 'go-to-partner',
  title: 'Matching Request or Response',
  menu: 'Go',
  shortcut: 'CmdOrCtrl+J',
  enabled: () => useSelection.getState().row !== null,
  async run() {
    const { row } = useSelection.getState();
    const detail = row === null ? null : await engine.rowDetail(row);
    if (detail?.kind === 'frame' && detail.partner) selectRow(detail.partner.row);
  },
};
