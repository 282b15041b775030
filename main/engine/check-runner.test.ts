import { expect, test, vi } from 'vitest';
import { CheckRunner } from './check-runner.ts';

vi.setConfig({ testTimeout: 30_000 });

const plan = { proxy: { target: '127.0.0.1:9092' }, files: {} };

test('a check is refused while another is still starting, and allowed once that has failed', async () => {
  const startProxy = vi.fn(async () => ({ ok: false, message: 'No proxy' }));
  const runner = new CheckRunner({
    engine: { startProxy },
    source: () => undefined,
    capture: () => null,
    changed: () => {},
  });
  expect(await Promise.all([runner.start(plan, null), runner.start(plan, null)])).toMatchObject([
    { message: 'No proxy' },
    { message: 'A check is still running: cancel it first' },
  ]);
  expect(startProxy).toHaveBeenCalledOnce();
  expect(await runner.start(plan, null)).toMatchObject({ message: 'No proxy' });
});
