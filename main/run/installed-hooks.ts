// Other programs cannot read the app's archive, and its place changes with an upgrade or, as an AppImage, with
// every start. A pasted `-javaagent` or `--require` whose file is gone would stop the program, so hooks are used
// from a copy that stays.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { fileError } from '../system-error.ts';

function copyChanged(from: string, to: string): void {
  if (statSync(from).isDirectory()) {
    mkdirSync(to, { recursive: true, mode: 0o700 });
    for (const name of readdirSync(from)) copyChanged(join(from, name), join(to, name));
    return;
  }
  const bytes = readFileSync(from);
  if (existsSync(to) && bytes.equals(readFileSync(to))) return;
  // A running JVM keeps the old jar, and no program that starts just now finds half a file.
  writeFileSync(`${to}.new`, bytes);
  renameSync(`${to}.new`, to);
}

export function installHooks(built: string, folder: string): void {
  try {
    copyChanged(built, folder);
  } catch (error) {
    throw fileError(error, 'write to', folder);
  }
}
