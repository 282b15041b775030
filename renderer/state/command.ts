import type { MenuEntry } from '../../shared/api/host.ts';

/**
 * Listed in a view's `commands` or in app/commands.ts, it gets a menu item, a palette entry and its shortcut.
 */
export interface Command extends Omit<MenuEntry, 'enabled'> {
  /**
   * May read the capture, the selection and the list's bounds: the menu follows those three. Without it, the
   * command is always enabled.
   */
  enabled?(): boolean;
  run(): unknown;
}

export function isEnabled(command: Command): boolean {
  return command.enabled?.() ?? true;
}
