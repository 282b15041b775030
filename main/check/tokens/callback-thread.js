// @ts-check
// The thread that calls a JavaScript callback for callback.ts, once for each message. It is JavaScript so that
// Node runs the same file from a checkout and from dist/.
import { parentPort, workerData } from 'node:worker_threads';

/** @type {{ url: string, name: string }} */
const { url, name } = workerData;

/**
 * @param {unknown} value
 * @param {string | number} key
 * @returns {unknown}
 */
function member(value, key) {
  return Object(value)[key];
}

/**
 * A failed fetch says only "fetch failed". Its reason is in its cause, or in the first of several dials.
 * @param {unknown} error
 * @returns {string}
 */
function errorText(error, depth = 3) {
  const cause = member(error, 'cause') ?? member(member(error, 'errors'), 0);
  const own = member(error, 'message') ?? member(error, 'error_description') ?? member(error, 'error');
  return [String(own ?? error), depth > 0 && cause && errorText(cause, depth - 1)].filter(Boolean).join(': ');
}

/**
 * @param {unknown} value
 * @returns {string}
 */
function kindOf(value) {
  if (value === null || value === undefined) return String(value);
  if (Array.isArray(value)) return 'an array';
  if (value instanceof Date) return 'a Date';
  if (typeof value === 'object') return `an object with ${Object.keys(value).join(', ') || 'no keys'}`;
  return `a ${typeof value}`;
}

/**
 * @param {unknown} result
 * @returns {import('./callback.ts').Answer}
 */
function readResult(result) {
  if (typeof result === 'string') return { value: result };
  const [value, expiresAt] = [member(result, 'value'), member(result, 'expiresAt')];
  if (typeof value !== 'string') return { fault: 'shape', detail: kindOf(result) };
  if (expiresAt === null || expiresAt === undefined) return { value };
  if (typeof expiresAt === 'number' && Number.isFinite(expiresAt)) return { value, expiresAt };
  const found = typeof expiresAt === 'number' ? expiresAt : kindOf(expiresAt);
  return { fault: 'shape', detail: `an expiresAt that is ${found}` };
}

/** @returns {Promise<import('./callback.ts').Answer>} */
async function call() {
  /** @type {Record<string, unknown>} */
  let module;
  try {
    module = await import(url);
  } catch (error) {
    return { fault: 'load', detail: errorText(error) };
  }
  // CommonJS exports may be visible only on the default export.
  /** @type {Record<string, unknown>} */
  const exports = { ...(typeof module.default === 'object' ? module.default : {}), ...module };
  if (!Object.hasOwn(exports, name)) return { fault: 'export', exports: Object.keys(exports) };
  const callback = exports[name];
  if (typeof callback !== 'function') return { fault: 'callable', detail: kindOf(callback) };
  /** @type {unknown} */
  let result;
  try {
    result = await callback.call(exports);
  } catch (error) {
    return { fault: 'threw', detail: errorText(error) };
  }
  return readResult(result);
}

parentPort?.on('message', async () => parentPort?.postMessage(await call()));
