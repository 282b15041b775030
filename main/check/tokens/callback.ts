// A JavaScript callback, named as MODULE:EXPORT. It gets a thread of its own, so that one that hangs, exits
// or prints its token harms nothing. A thread, unlike a child process, needs no Node beside a packaged app.
import { once } from 'node:events';
import { createRequire } from 'node:module';
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { Worker } from 'node:worker_threads';
import { listed } from '../../../shared/format.ts';
import { errorReason } from '../../system-error.ts';
import { expiryIn, type Issued, quoteOutput, type Source, TokenError } from './source.ts';

export type Answer =
  | { fault: 'load' | 'callable' | 'threw' | 'shape'; detail: string }
  | { fault: 'export'; exports: string[] }
  | Issued;

const THREAD = new URL('./callback-thread.js', import.meta.url);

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
    const worker = new Worker(THREAD, { workerData, stdout: true, stderr: true });
    worker.stdout.resume();
    worker.stderr.resume();
    ended = once(worker, 'exit')
      .then(
        ([code]) => `ended its thread with status ${code}`,
        (error: unknown) => `threw: ${quoteOutput(errorReason(error))}`,
      )
      .then((what) => Promise.reject(new TokenError(`No token from ${name}, which ${what}`)));
    ended.catch(() => {});
    return worker;
  }

  return {
    name,
    async fetch() {
      if (!module || !exported)
        throw new TokenError(
          `"${quoteOutput(reference)}" is not MODULE:EXPORT, such as ./auth.js:createToken`,
        );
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
      const detail = quoteOutput(answer.detail);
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
