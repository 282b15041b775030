import { BadSchema } from '../../shared/schemas/scalars.ts';

/**
 * Stops work on a schema that would hold the thread, as the time to parse a .proto file grows with the square of a
 * message's fields. Only a script can be interrupted, and this one is no more than the call.
 */
export function inTime<Value>(milliseconds: number, work: () => Value): Value {
  const tooSlow = new BadSchema('it takes too long to read');
  if (milliseconds < 1) throw tooSlow;
  const { runInNewContext } = process.getBuiltinModule('node:vm');
  try {
    return runInNewContext('work()', { work }, { timeout: Math.floor(milliseconds) });
  } catch (error) {
    throw Object(error).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT' ? tooSlow : error;
  }
}
