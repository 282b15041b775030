import type { MenuEntry } from '../../shared/api/host.ts';

/** Listed in commands.ts, a command gets its menu item and its shortcut. */
export interface Command extends Omit<MenuEntry, 'enabled'> {
  /** May read the capture and the selection. Without it, the command is always enabled. */
  enabled?(): boolean;
  run(): unknown;
}

export function isEnabled(command: Command): boolean {
  return command.enabled?.() ?? true;
}
