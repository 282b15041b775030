import type { Command } from 'commander';
import { UserError } from '../../shared/user-error.ts';

/**
 * Commander keeps the last of several values without a word. An option that gathers its values has a
 * parser for that; one with choices has a parser too, which only checks them.
 */
export function refuseRepeatedOptions(command: Command): void {
  for (const option of command.options) {
    if (!option.required || option.variadic || (option.parseArg && !option.argChoices)) continue;
    let first: string | undefined;
    command.on(`option:${option.name()}`, (value: string) => {
      first ??= value;
      // The values are not quoted, as one may be a secret in the wrong place.
      if (value !== first) throw new UserError(`${option.long} takes one value, but is given more than once`);
    });
  }
}
