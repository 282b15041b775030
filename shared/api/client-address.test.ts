import { expect, test } from 'vitest';
import { clientAddress } from './client-address.ts';

test.each([
  ['127.0.0.1:19092', 'b1.test:9092', {}, '127.0.0.1:19092'],
  ['[::1]:19092', 'b1.test:9092', {}, '[::1]:19092'],
  ['0.0.0.0:19092', 'b1.test:9092', {}, 'localhost:19092'],
  ['0.0.0.0:19092', 'b1.test:9092', { advertiseHost: 'kaftap.test' }, 'kaftap.test:19092'],
  ['[::]:19092', 'b1.test:9092', { advertiseHost: 'fd00::1' }, '[fd00::1]:19092'],
  ['localhost:19092', 'b1.test:9092', { keepHosts: true }, 'b1.test:19092'],
  ['localhost:19092', '192.0.2.1:9092', { keepHosts: true }, 'localhost:19092'],
])('listening on %s for %s with %o, clients dial %s', (listen, target, options, expected) => {
  expect(clientAddress({ listen, targets: [target], options: { target, ...options } })).toBe(expected);
});
