import type { Answered, Outcome } from '../shared/api/engine.ts';
import { UserError } from '../shared/user-error.ts';

/** Turns a `UserError` into a value that can be sent to a window. Our own bugs still throw. */
export async function answerOf<Value>(action: () => Promise<Value>): Promise<Answered<Value>> {
  try {
    return { ok: true, ...(await action()) };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { ok: false, message: error.message, option: error.option };
  }
}

export function outcomeOf(action: () => Promise<void> | void): Promise<Outcome> {
  return answerOf(async () => {
    await action();
    return {};
  });
}

export function orThrow(outcome: Outcome): void {
  if (!outcome.ok) throw new UserError(outcome.message, outcome.option);
}
