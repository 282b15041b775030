import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { mkdir, mkdtemp, rename, rm } from 'node:fs/promises';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'kaftap');

const builds = new Map<string, Promise<string>>();

/** A directory that all checkouts share, built once for each `recipe` (any text that describes it). */
export function cachedDirectory(
  name: string,
  recipe: string,
  build: (directory: string) => Promise<unknown>,
): Promise<string> {
  const directory = join(CACHE, `${name}-${createHash('sha256').update(recipe).digest('hex').slice(0, 8)}`);
  const pending = builds.get(directory) ?? buildOnce(directory, build);
  builds.set(directory, pending);
  return pending;
}

async function buildOnce(directory: string, build: (directory: string) => Promise<unknown>): Promise<string> {
  if (existsSync(directory)) return directory;
  await mkdir(CACHE, { recursive: true });
  const draft = await mkdtemp(`${directory}.draft-`);
  try {
    await build(draft);
    await rename(draft, directory);
  } catch (error) {
    await rm(draft, { recursive: true, force: true });
    // Another process may have finished the same build first.
    if (!existsSync(directory)) throw error;
  }
  return directory;
}
