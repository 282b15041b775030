import { expect, test, vi } from 'vitest';
import { useCapture } from './capture.ts';
import { showRefusal } from './capture-commands.ts';
import { showError, useToast } from './messages.ts';

const engine = vi.hoisted(() => ({ nextStatus: vi.fn() }));
vi.mock('./engine/connection.ts', () => ({ engine }));

const shown = () => useToast.getState().toast?.message;
const open = (id) => useCapture.setState({ capture: { id } });

async function failIn(id) {
  engine.nextStatus.mockResolvedValue({ capture: { id } });
  showError('Failed');
  await Promise.resolve();
}

test('an error goes when another capture opens', async () => {
  open(1);
  await failIn(1);
  expect(shown()).toBe('Failed');
  open(2);
  expect(shown()).toBeUndefined();
});

test('an error about a capture that the window has yet to show stays', async () => {
  await failIn(3);
  open(3);
  expect(shown()).toBe('Failed');
});

test('an error goes when the next try works, but not when it is cancelled', async () => {
  await failIn(3);
  showRefusal(null);
  expect(shown()).toBe('Failed');
  showRefusal({ ok: true });
  expect(shown()).toBeUndefined();
});
