// A JavaScript callback, named as MODULE:EXPORT. It gets a thread of its own, so that one that hangs, exits
// or prints its token harms nothing. A thread, unlike a child process, needs no Node beside a packaged app.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { listed } from '../../../shared/format.ts';
import { errorReason } from '../../system-error.ts';
import { expiryIn, type Issued, quoted, type Source, TokenError } from './source.ts';

type Answer =
  | { fault: 'load' | 'callable' | 'threw' | 'shape'; detail: string }
  | { fault: 'export'; exports: string[] }
  | Issued;

const THREAD = `
const { parentPort, workerData: { url, name } } = require('node:worker_threads');
// A failed fetch says only "fetch failed". Its reason is in its cause, or in the first of several dials.
const words = (error, depth = 3) => {
  const cause = error?.cause ?? error?.errors?.[0];
  const own = String(error?.message ?? error?.error_description ?? error?.error ?? error);
  return [own, depth > 0 && cause && words(cause, depth - 1)].filter(Boolean).join(': ');
};
const kind = (value) =>
  value === null ? 'null' : Array.isArray(value) ? 'an array' : value instanceof Date ? 'a Date'
  : value === undefined ? 'undefined' : typeof value === 'object' ? 'an object with ' + (Object.keys(value).join(', ') || 'no keys')
  : 'a ' + typeof value;

async function call() {
  let module, result;
  try {
    module = await import(url);
  } catch (error) {
    return { fault: 'load', detail: words(error) };
  }
  // CommonJS exports may be visible only on the default export.
  const common = typeof module.default === 'object' ? { ...module.default } : {};
  const exports = { ...common, ...module };
  if (!Object.hasOwn(exports, name)) return { fault: 'export', exports: Object.keys(exports) };
  if (typeof exports[name] !== 'function') return { fault: 'callable', detail: kind(exports[name]) };
  try {
    result = await exports[name]();
  } catch (error) {
    return { fault: 'threw', detail: words(error) };
  }
  if (typeof result === 'string') return { value: result };
  if (typeof result?.value !== 'string') return { fault: 'shape', detail: kind(result) };
  const { value, expiresAt } = result;
  if (expiresAt == null) return { value };
  if (Number.isFinite(expiresAt)) return { value, expiresAt };
  return { fault: 'shape', detail: 'an expiresAt that is ' + (typeof expiresAt === 'number' ? expiresAt : kind(expiresAt)) };
}
parentPort.on('message', async () => parentPort.postMessage(await call()));
`;

/** A file, with or without its ending, or a package as seen from the working folder. */
function locate(module: string): string {
  const { resolve: find } = createRequire(resolve('index.js'));
  for (const candidate of [resolve(module), resolve(`${module}.mjs`), resolve(`${module}.cjs`), module]) {
    try {
      return pathToFileURL(find(candidate)).href;
    } catch {
      // The next form may exist.
    }
  }
  throw new TokenError(
    `There is no module ${module}: it is neither a file nor a package, seen from ${resolve()}`,
  );
}

export function callbackSource(reference: string): Source {
  const name = `the callback ${reference}`;
  const [, module, exported] = /^(.+):([^:\\/]+)$/.exec(reference.trim()) ?? [];
  let thread: Worker | undefined;
  let ended: Promise<never>;

  function start(url: string): Worker {
    const workerData = { url, name: exported };
    const worker = new Worker(THREAD, { eval: true, workerData, stdout: true, stderr: true });
    worker.stdout.resume();
    worker.stderr.resume();
    ended = once(worker, 'exit')
      .then(
        ([code]) => `ended its thread with status ${code}`,
        (error: unknown) => `threw: ${quoted(errorReason(error))}`,
      )
      .then((what) => Promise.reject(new TokenError(`No token from ${name}, which ${what}`)));
    ended.catch(() => {});
    return worker;
  }

  return {
    name,
    async fetch() {
      if (!module || !exported)
        throw new TokenError(`"${quoted(reference)}" is not MODULE:EXPORT, such as ./auth.js:createToken`);
      if (module.endsWith('.py'))
        throw new TokenError(
          `${module} is Python. Name it as oauth_cb in a configuration file, and import that`,
        );
      thread ??= start(locate(module));
      const answered = new Promise<Answer>((done) => thread?.once('message', done).postMessage(null));
      const answer = await Promise.race([answered, ended]);
      if (!('fault' in answer)) {
        const { value, expiresAt } = answer;
        return {
          value,
          expiresAt: expiresAt === undefined ? undefined : expiryIn('milliseconds', expiresAt, name),
        };
      }
      if (answer.fault === 'export')
        throw new TokenError(
          `The module ${module} has no export ${exported}. It exports ${listed(answer.exports, 8) || 'nothing'}`,
        );
      const detail = quoted(answer.detail);
      throw new TokenError(
        {
          load: `The module ${module} failed to load: ${detail}`,
          callable: `${reference} is not a function, but ${detail}`,
          threw: `No token from ${name}, which threw: ${detail}`,
          shape: `The result of ${name} is ${detail}: it must return a token, or { value, expiresAt? }`,
        }[answer.fault],
      );
    },
    async close() {
      await thread?.terminate();
    },
  };
}
