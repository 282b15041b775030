// Keeps the code that V8 compiled, for the next start. Node 20 cannot do that by itself.
//
// The cache lies beside the script, as Python's does, so only someone who could change the script can change its
// cache. It holds compiled code, and nothing that the program read. Without it the program only starts more slowly.

// An `import` would load every part of these modules, which takes longer than all that is done here.
const fs = process.getBuiltinModule('node:fs');
const { createRequire } = process.getBuiltinModule('node:module');
const { dirname, join } = process.getBuiltinModule('node:path');
const { fileURLToPath } = process.getBuiltinModule('node:url');
const { Script } = process.getBuiltinModule('node:vm');
const { isMainThread } = process.getBuiltinModule('node:worker_threads');

/** A run that ends with a higher code was refused, or was stopped, before it used most of its code. */
const LAST_ORDINARY_EXIT_CODE = 1;

function read(cache: string): Buffer | undefined {
  try {
    return fs.readFileSync(cache);
  } catch {
    return undefined;
  }
}

function write(cache: string, compiled: () => Buffer): void {
  const partial = `${cache}.${process.pid}`;
  try {
    fs.mkdirSync(dirname(cache), { recursive: true, mode: 0o755 });
    const file = fs.openSync(partial, 'wx', 0o644);
    try {
      fs.writeFileSync(file, compiled());
      // V8 trusts a cache's content, so it must be whole before it gets its name.
      fs.fsyncSync(file);
      fs.renameSync(partial, cache);
    } finally {
      fs.closeSync(file);
      fs.rmSync(partial, { force: true });
    }
  } catch {
    // The installation is read-only, or the disk is full.
  }
}

/**
 * Runs a CommonJS script, which can read `variables`, and in which `scriptUrl` stands for `import.meta.url`. Runs with
 * the same `purpose` share a cache, and one without a purpose uses none.
 */
export function runWithCodeCache(
  url: URL,
  purpose: string | undefined,
  variables: Record<string, unknown>,
): void {
  const filename = fileURLToPath(url);
  const given = { require: createRequire(url), scriptUrl: url.href, ...variables };
  const source = `(function (${Object.keys(given)}) {${fs.readFileSync(filename, 'utf8')}\n})`;
  // V8 refuses a cache that was made under other flags, but compares only the length of the source.
  const key = [purpose, process.versions.v8, process.version, process.arch, fs.statSync(filename).mtimeMs];
  const cache = purpose && join(dirname(filename), 'code-cache', key.join('-'));
  const cachedData = cache ? read(cache) : undefined;
  const script = new Script(source, { filename, cachedData });
  if (cache && (!cachedData || script.cachedDataRejected)) {
    const keep = (): void => write(cache, () => script.createCachedData());
    // Another thread is ended without notice, so its cache holds only the code of its start.
    if (!isMainThread) setImmediate(keep);
    else process.once('exit', (code) => code <= LAST_ORDINARY_EXIT_CODE && keep());
  }
  script.runInThisContext()(...Object.values(given));
}
