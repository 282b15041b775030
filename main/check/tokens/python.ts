// An `oauth_cb` of confluent-kafka: function(config) -> (token, expiry in epoch seconds[, principal, extensions]).
import * as z from 'zod/mini';
import type { SourceOf } from '../../../shared/api/login.ts';
import { parseObject } from '../../../shared/sasl/json-object.ts';
import { outputOf } from './command.ts';
import { expiryIn, quoted, type Source, TokenError } from './source.ts';

const DEFAULT_PYTHON = process.platform === 'win32' ? 'python' : 'python3';

/** What the callback prints goes to standard error, so that only the answer is on standard output. */
const CALLER = `
import functools, importlib, json, os, sys
answer = os.fdopen(os.dup(1), "w")
os.dup2(2, 1)
job = json.loads(sys.stdin.buffer.read())
sys.path += job["folders"]

def call():
    try:
        module = importlib.import_module(job["module"])
    except BaseException as error:
        missing = isinstance(error, ModuleNotFoundError) and (job["module"] + ".").startswith(str(error.name) + ".")
        return {"fault": "module" if missing else "load", "detail": f"{type(error).__name__}: {error}"}
    try:
        function = functools.reduce(getattr, job["function"].split("."), module)
    except AttributeError:
        return {"fault": "export", "detail": ""}
    if not callable(function):
        return {"fault": "callable", "detail": type(function).__name__}
    try:
        result = function(job["argument"])
    except BaseException as error:
        return {"fault": "threw", "detail": f"{type(error).__name__}: {error}"}
    if not isinstance(result, tuple):
        return {"fault": "shape", "detail": type(result).__name__}
    if not (2 <= len(result) <= 4 and isinstance(result[0], str) and isinstance(result[1], (int, float))):
        return {"fault": "shape", "detail": "(" + ", ".join(type(item).__name__ for item in result) + ")"}
    return {"value": result[0], "expiry": result[1], "extensions": result[3] if len(result) == 4 else {}}

json.dump(call(), answer, default=str)
answer.flush()
os._exit(0)
`;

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
      const program = { name: command, command, args: ['-B', '-c', CALLER], input, secret: argument };
      const { data } = answer.safeParse(parseObject(await outputOf(program, signal)));
      const shape = 'it must return (token, expiry in seconds since the epoch)';
      if (!data) throw new TokenError(`The answer of ${name} cannot be read: ${shape}`);
      if ('value' in data)
        return {
          value: data.value,
          expiresAt: expiryIn('seconds', data.expiry, name),
          extensions: data.extensions,
        };
      const detail = quoted(data.detail, argument);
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
