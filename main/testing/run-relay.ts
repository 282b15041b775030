import type { CloseEvent } from '../../shared/capture/events.ts';
import type { Side } from '../../shared/capture/frame.ts';
import { Relay } from '../../shared/relay/relay.ts';
import { addressRewriter } from '../../shared/rewrite/addresses.ts';
import { type VersionPolicy, versionRewriter } from '../../shared/rewrite/versions.ts';
import { newSecretIds } from '../capture/secret-ids.ts';
import { MemoryRecorder, type Recording } from './recordings.ts';

/** What one side does next: it sends bytes, or closes. */
export type Move = [Side, Uint8Array | CloseEvent['how']];

export interface RunRelayOptions {
  /** Cuts what a side sends into the chunks in which it arrives. */
  split?(bytes: Uint8Array): Uint8Array[];
  versions?: VersionPolicy;
  /** Brokers get no listener, so their addresses pass as they are. */
  keepAddresses?: boolean;
}

export interface RelayResult extends Pick<MemoryRecorder, 'frames' | 'events' | 'entries'> {
  /** All that was passed on from each side. */
  relayed: Record<Side, Buffer>;
}

export const PROXY_HOST = 'kaftap.test';
export const FIRST_BROKER_PORT = 19093;

export function movesOf({ steps }: Pick<Recording, 'steps'>): Move[] {
  return steps.map((step) => [step.from, 'hex' in step ? Buffer.from(step.hex, 'hex') : step.close]);
}

export function sentBy(side: Side, moves: readonly Move[]): Buffer {
  return Buffer.concat(
    moves.flatMap(([from, what]) => (from === side && typeof what !== 'string' ? [what] : [])),
  );
}

export function inChunksOf(size: number): (bytes: Uint8Array) => Uint8Array[] {
  return (bytes) =>
    Array.from({ length: Math.ceil(bytes.length / size) }, (_, index) =>
      bytes.subarray(index * size, (index + 1) * size),
    );
}

/** Runs a relay with a stand-in for the proxy, which opens listeners once a move has arrived whole. */
export function runRelay(moves: readonly Move[], options: RunRelayOptions = {}): RelayResult {
  const { split = (bytes) => [bytes], versions = { mode: 'known', caps: new Map() } } = options;
  const recorder = new MemoryRecorder();
  const relayed: Record<Side, Uint8Array[]> = { client: [], broker: [] };
  const listeners: string[] = [];
  const wanted: string[] = [];
  let resume = (): void => {};
  const relay: Relay = new Relay({
    connection: 1,
    recorder,
    identify: newSecretIds(),
    frameHooks: [
      versionRewriter(versions),
      addressRewriter({
        locate({ host, port }) {
          if (options.keepAddresses) return 'unavailable';
          const index = listeners.indexOf(`${host}:${port}`);
          return index < 0 ? 'unknown' : { host: PROXY_HOST, port: FIRST_BROKER_PORT + index };
        },
        openListeners(brokers, done) {
          wanted.push(...brokers.map(({ host, port }) => `${host}:${port}`));
          resume = done;
        },
      }),
    ],
    sockets: {
      // Not copied, as a socket does not copy: bytes that are altered later show in the result.
      forward: (from, bytes) => relayed[from].push(bytes),
      isWriting: () => true,
      forwardClose() {},
      pause: (from, until) => until(() => relay.resume(from)),
      closeBoth: (how, reason) => relay.finish(0, reason, how),
    },
  });
  for (const [from, what] of moves) {
    if (typeof what === 'string') relay.close(from, what, 0);
    else for (const chunk of split(what)) relay.receive(from, Buffer.from(chunk), 0);
    while (wanted.length > 0) {
      listeners.push(...new Set(wanted.splice(0)));
      resume();
    }
  }
  relay.finish(0);
  const { frames, events, entries } = recorder;
  return {
    frames,
    events,
    entries,
    relayed: { client: Buffer.concat(relayed.client), broker: Buffer.concat(relayed.broker) },
  };
}
