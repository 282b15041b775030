import { MAX_CONFIG_BYTES } from '../../shared/limits.ts';
import { UserError } from '../../shared/user-error.ts';
import type { CheckFront } from '../check/window-checks.ts';
import type { Tab } from './tab.ts';
import type { Transfers } from './transfers.ts';

/**
 * A browser may check a login with what it sends or uploads, but never with the server's files, variables or
 * credentials.
 */
export function webCheckFront(tab: Tab, transfers: Transfers): CheckFront {
  return {
    foreign: true,
    chooseFile: (use) => transfers.upload(tab, MAX_CONFIG_BYTES, use),
    async allows() {
      throw new UserError(
        'A browser may not use the files, commands or credentials of the machine that runs Kaftap. Paste a token, use OIDC, or run kaftap check there',
      );
    },
  };
}
