import { existsSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { expect, test, vi } from 'vitest';
import { testFolder } from '../testing/captures.ts';
import { offerRecovery } from './recovery.ts';

const showMessageBox = vi.hoisted(() => vi.fn());
vi.mock('electron', () => ({ dialog: { showMessageBox } }));

const setup = { targets: ['kafka:9092'], options: {} };
const [SAVE, DISCARD] = [0, 1];
const STARTED = { id: 2, name: null, loading: null, setup, connections: 0, frames: 0 };

/** `takenOver` says when the user puts a capture of their own in the leftover's place. */
async function recover(response, takenOver) {
  const path = join(testFolder(), 'unsaved.kaftap');
  writeFileSync(path, '');
  let capture = { id: 1, name: basename(path), loading: 0, setup, connections: 1, frames: 4 };
  const engine = {
    openCapture: async () => ({ ok: true }),
    closeCapture: vi.fn(),
    async nextStatus(seen) {
      if (seen >= 0) capture = takenOver === 'loading' ? STARTED : { ...capture, loading: null };
      return { revision: 0, capture };
    },
  };
  showMessageBox.mockImplementation(async () => {
    if (takenOver === 'asking') capture = STARTED;
    return { response };
  });
  await offerRecovery(null, engine, { saveOrSayWhy: async () => 'saved.kaftap' }, [path]);
  return { kept: existsSync(path), closed: engine.closeCapture.mock.calls.length > 0 };
}

test('a leftover that is discarded is closed and removed', async () => {
  expect(await recover(DISCARD)).toEqual({ kept: false, closed: true });
});

test.each(['loading', 'asking'])(
  'a capture started while %s stays open, and the leftover stays',
  async (when) => {
    expect(await recover(SAVE, when)).toEqual({ kept: true, closed: false });
  },
);
