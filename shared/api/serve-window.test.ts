import { EventEmitter } from 'node:events';
import { createBirpc } from 'birpc';
import { expect, test, vi } from 'vitest';
import { serveWindow } from './serve-window.ts';

function connect(engine) {
  const wire = new EventEmitter();
  const end = (from, to) => ({
    post: (message) => wire.emit(to, message),
    on: (listener) => wire.on(from, listener),
  });
  serveWindow(end('front', 'window'), engine, {});
  return {
    window: createBirpc({}, end('window', 'front')),
    toFront: (message) => wire.emit('front', message),
  };
}

test('a listed call reaches the engine with its arguments', async () => {
  const rows = vi.fn(async () => 'page');
  expect(await connect({ rows }).window.rows({ connection: 3 }, -1, 40)).toBe('page');
  expect(rows).toHaveBeenCalledWith({ connection: 3 }, -1, 40);
});

test.each(['openCapture', 'saveCapture', 'shutDown', 'constructor'])('%s is out of reach', async (name) => {
  const method = vi.fn();
  await expect(connect({ [name]: method }).window[name]('file')).rejects.toThrow('not found');
  expect(method).not.toHaveBeenCalled();
});

test('an option that a window may not set is refused', async () => {
  const startProxy = vi.fn();
  const call = connect({ startProxy }).window.startProxy({ target: 'localhost:9092', write: 'file' });
  await expect(call).rejects.toThrow('Bad arguments for startProxy');
  expect(startProxy).not.toHaveBeenCalled();
});

test('a message that is no call is dropped, and later calls still work', async () => {
  const { window, toFront } = connect({ rowOfFrame: async (id) => id + 1 });
  for (const message of [null, 'q', { t: 'q' }, { t: 's', i: 'x' }]) toFront(message);
  expect(await window.rowOfFrame(1)).toBe(2);
});
