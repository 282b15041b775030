// An `oauth_cb` of confluent-kafka: function(config) -> (token, expiry in epoch seconds[, principal, extensions]).
import { readFile } from 'node:fs/promises';
import * as z from 'zod/mini';
import type { SourceOf } from '../../../shared/client-config/login.ts';
import { parseObject } from '../../../shared/sasl/json-object.ts';
import { outputOf } from './command.ts';
import { expiryIn, quoteOutput, type Source, TokenError } from './source.ts';

const DEFAULT_PYTHON = process.platform === 'win32' ? 'python' : 'python3';

const CALLER = new URL('./call-oauth-callback.py', import.meta.url);

const answer = z.union([
  z.object({ fault: z.enum(['module', 'load', 'export', 'callable', 'threw', 'shape']), detail: z.string() }),
  z.object({ value: z.string(), expiry: z.number(), extensions: z.record(z.string(), z.string()) }),
]);

export function pythonSource(
  { reference, interpreter, folder }: SourceOf<'python'>,
  argument: string | undefined,
): Source {
  const name = `the Python callback ${reference}`;
  const command = interpreter || DEFAULT_PYTHON;
  const [module, callable] = reference.split(':');
  return {
    name,
    async fetch(signal) {
      if (!module || !callable) throw new TokenError(`"${reference}" is not module:function`);
      const input = JSON.stringify({
        module,
        function: callable,
        argument: argument ?? null,
        folders: folder ? [folder] : [],
      });
      const args = ['-B', '-c', await readFile(CALLER, 'utf8')];
      const program = { name: command, command, args, input, secret: argument };
      const { data } = answer.safeParse(parseObject(await outputOf(program, signal)));
      const shape = 'it must return (token, expiry in seconds since the epoch)';
      if (!data) throw new TokenError(`The answer of ${name} cannot be read: ${shape}`);
      if ('value' in data)
        return {
          value: data.value,
          expiresAt: expiryIn('seconds', data.expiry, name),
          extensions: data.extensions,
        };
      const detail = quoteOutput(data.detail, argument);
      throw new TokenError(
        {
          module: `${command} finds no module ${module}. Name your application's own interpreter, or set PYTHONPATH`,
          load: `The module ${module} failed to load: ${detail}`,
          export: `The module ${module} has no ${callable}`,
          callable: `${reference} is not a function, but of type ${detail}`,
          threw: `No token from ${name}, which raised ${detail}`,
          shape: `The result of ${name} is of type ${detail}: ${shape}`,
        }[data.fault],
      );
    },
  };
}
