#!/usr/bin/env node
// The `kaftap` program. It runs `bundle.ts`, with the code that V8 compiled for the same command before.
import { runWithCodeCache } from './code-cache.ts';

const { isMainThread, Worker } = process.getBuiltinModule('node:worker_threads');
const bundle = new URL('./commands.cjs', import.meta.url);
const [command = '', ...rest] = process.argv.slice(2);
// Help uses little of a command's code, so a cache that is made from it would save nothing.
const works = /^[a-z]+$/.test(command) && !rest.includes('--help') && !rest.includes('-h');

if (isMainThread) {
  // The user's program waits for the relay's thread, so `run` starts that before it loads anything.
  const earlyWorker = command === 'run' ? new Worker(new URL(import.meta.url)) : undefined;
  runWithCodeCache(bundle, works ? command : undefined, { earlyWorker });
} else runWithCodeCache(bundle, 'relay-thread', { earlyWorker: undefined });
