// Runs before the build on an install, in plain Node. For `npm install -g` of a git URL, npm fetches no build
// tools, and the build would fail with nothing but "tsx: not found".
import { existsSync } from 'node:fs';

if (!existsSync(new URL('../node_modules/tsx', import.meta.url))) {
  console.error(
    'Kaftap cannot be built without its devDependencies. In a checkout, run "npm ci". To install from a git ' +
      'URL globally, pack it first: npm pack GIT_URL, then npm install -g ./kaftap-*.tgz',
  );
  process.exit(1);
}
