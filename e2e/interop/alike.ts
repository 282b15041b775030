import { expect } from 'vitest';
import { openFile } from '../../main/engine/opened-file.ts';
import { compareConnections } from '../../shared/diff/connections.ts';

/** Expects no difference between any two accepted logins under one client id, and that there are such pairs. */
export async function expectLoginsAlike(file: string): Promise<void> {
  const opened = await openFile(file, { changed: () => {} });
  await opened.settled();
  const source = opened.capture;
  const histories = [...source.connections.keys()]
    .flatMap((id) => source.history(id) ?? [])
    .filter(({ logins }) => logins[0]?.accepted);
  const diffs = histories.flatMap((one, at) =>
    histories
      .slice(at + 1)
      .filter(({ clientId }) => clientId === one.clientId)
      .map((other) => compareConnections({ source, history: one }, { source, history: other }, {})),
  );
  await opened.close();
  expect(diffs).not.toEqual([]);
  const differing = diffs.flatMap(({ steps }) =>
    steps.flatMap((step) => [{ ...step, state: step.own }, ...step.fields]),
  );
  expect(differing.filter(({ state }) => state === 'different')).toEqual([]);
}
