#!/usr/bin/env node
// The `kaftap` program. It runs the bundle of `main.ts`, with the code that V8 compiled for the same command before.
import { runWithCodeCache } from './code-cache.ts';

const [command = '', ...rest] = process.argv.slice(2);
// Help uses little of a command's code, so a cache that is made from it would save nothing.
const works = /^[a-z]+$/.test(command) && !rest.includes('--help') && !rest.includes('-h');

runWithCodeCache(new URL('./commands.cjs', import.meta.url), works ? command : undefined);
