import type { LookupAddress } from 'node:dns';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import type { Address } from '../../shared/address.ts';
import { formatDuration } from '../../shared/format.ts';
import { DIAL_TIMEOUT_MS } from '../../shared/limits.ts';
import { errorCode, errorReason } from '../system-error.ts';

export type Lookup = (host: string) => Promise<LookupAddress[]>;

export type Dialled = { ok: true; socket: Socket } | { ok: false; code: string; message: string };

const REASONS: Record<string, string> = {
  ENOTFOUND: 'the host name is unknown',
  EAI_AGAIN: 'the host name could not be looked up',
  ETIMEDOUT: `no answer in ${formatDuration(DIAL_TIMEOUT_MS)}`,
  NOT_IN_DNS: 'DNS does not know the host, and keeping host names skips the hosts file: add a route to it',
  LOOP: "this is Kaftap's own listener",
};

function failure(code: string, error?: unknown): Dialled {
  return { ok: false, code, message: REASONS[code] ?? errorReason(error) };
}

/** The addresses of a host that are not Kaftap's own: dialling one of those would loop without end. */
export async function foreignAddresses(
  address: Address,
  isOwn: (address: Address) => boolean,
  find: Lookup = (host) => lookup(host, { all: true }),
): Promise<LookupAddress[]> {
  const all = await find(address.host);
  return all.filter((found) => !isOwn({ host: found.address, port: address.port }));
}

/** Opens a TCP connection. A failure is a value, and `signal` abandons the attempt. */
export async function dial(
  address: Address,
  isOwn: (address: Address) => boolean,
  signal: AbortSignal,
  find?: Lookup,
): Promise<Dialled> {
  let socket: Socket | undefined;
  let timer: NodeJS.Timeout | undefined;
  try {
    const addresses = await foreignAddresses(address, isOwn, find);
    if (addresses.length === 0) return failure('LOOP');
    signal.throwIfAborted();
    const attempt = connect({
      ...address,
      allowHalfOpen: true,
      noDelay: true,
      autoSelectFamily: true,
      lookup: (_host, _options, done) => process.nextTick(done, null, addresses),
    });
    socket = attempt;
    timer = setTimeout(
      () => attempt.destroy(Object.assign(new Error(), { code: 'ETIMEDOUT' })),
      DIAL_TIMEOUT_MS,
    );
    await once(attempt, 'connect', { signal });
    return { ok: true, socket };
  } catch (error) {
    socket?.destroy();
    // If both IPv4 and IPv6 failed, report a refusal: the other error is usually just a missing route.
    const errors: unknown[] = error instanceof AggregateError ? error.errors : [error];
    const cause = errors.find((each) => errorCode(each) === 'ECONNREFUSED') ?? errors.at(-1);
    return failure(errorCode(cause) ?? 'UNKNOWN', cause);
  } finally {
    clearTimeout(timer);
  }
}
