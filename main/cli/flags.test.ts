import { Command } from 'commander';
import { expect, test } from 'vitest';
import { usageError } from './flags.ts';

test.each([
  ['--password=hunter2', "unknown option '--password'"],
  ["--password=it's\nhunter2", "unknown option '--password'"],
  ['--password hunter2', "unknown option '--password'"],
  ['-Xsasl.password=hunter2', "unknown option '-X'"],
  ['-phunter2', "unknown option '-p'"],
  ['--targte', "unknown option '--targte' (Did you mean --target?)"],
])('%j is refused by its name alone', (argument, expected) => {
  let line = '';
  const program = new Command()
    .option('--target <address>')
    .exitOverride()
    .configureOutput({ outputError: (text) => (line = usageError(text)) });
  expect(() => program.parse([argument], { from: 'user' })).toThrow();
  expect(line).toBe(expected);
});
