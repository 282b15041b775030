import { delimiter } from 'node:path';
import { expect, test } from 'vitest';
import { withoutAppVariables } from './user-environment.ts';

test('undoes what Electron and an AppImage did to the environment', () => {
  expect(
    withoutAppVariables({
      APPDIR: '/tmp/.mount_k',
      PATH: ['/tmp/.mount_k', '/tmp/.mount_k/usr/sbin', '/usr/bin'].join(delimiter),
      LD_LIBRARY_PATH: `/tmp/.mount_k/usr/lib${delimiter}`,
      CHROME_DESKTOP: 'kaftap.desktop',
      CHROME_BIN: '/usr/bin/chromium',
      ELECTRON_RUN_AS_NODE: '1',
      XDG_CURRENT_DESKTOP: 'Unity',
      ORIGINAL_XDG_CURRENT_DESKTOP: 'ubuntu:GNOME',
    }),
  ).toEqual({ PATH: '/usr/bin', CHROME_BIN: '/usr/bin/chromium', XDG_CURRENT_DESKTOP: 'ubuntu:GNOME' });
});
