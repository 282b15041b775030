// The recorded logins in fixtures/recordings, and ways to play them back in a test.
import { readdirSync, readFileSync } from 'node:fs';
import { copyOf } from '../../shared/bytes.ts';
import type { CloseEvent, ConnectionEvent } from '../../shared/capture/events.ts';
import type { Frame, RecordedFrame, Side } from '../../shared/capture/frame.ts';
import type { Recorder } from '../../shared/capture/recorder.ts';
import { Observer } from '../../shared/observer/observer.ts';
import type { IdentifySecret } from '../../shared/sasl/mechanism.ts';
import { DEFAULT_RECORDING, LogRecorder } from '../capture/log-recorder.ts';
import { LogWriter } from '../capture/log-writer.ts';
import { newSecretIds } from '../capture/secret-ids.ts';

const FOLDER = new URL('../../fixtures/recordings/', import.meta.url);
/** The recordings keep only the gaps between their steps. Their expired tokens are older than this. */
export const REPLAY_START = Date.UTC(2026, 0, 5, 10);

type Step = { ms: number; from: Side } & ({ hex: string } | { close: CloseEvent['how'] });

/** One TCP connection between a real client and Kafka's own login code. */
export interface Recording {
  name: string;
  login: 'ok' | 'failed' | 'none';
  rawSaslFrames: number;
  secrets: string[];
  visible: string[];
  rules: string[];
  notRules: string[];
  steps: Step[];
}

export function loadRecording(name: string): Recording {
  return { name, ...JSON.parse(readFileSync(new URL(`${name}.json`, FOLDER), 'utf8')) };
}

export function loadRecordings(): Recording[] {
  return readdirSync(FOLDER)
    .filter((file) => file.endsWith('.json'))
    .map((file) => loadRecording(file.slice(0, -'.json'.length)));
}

export class MemoryRecorder implements Recorder {
  readonly frames: RecordedFrame[] = [];
  readonly events: ConnectionEvent[] = [];
  /** Frames and events together, in the order that they were recorded. */
  readonly entries: (RecordedFrame | ConnectionEvent)[] = [];

  frame(frame: Frame): number {
    const id = this.frames.length + 1;
    const forwarded = frame.forwarded && copyOf(frame.forwarded);
    const kept = { ...frame, id, bytes: copyOf(frame.bytes), forwarded };
    this.frames.push(kept);
    this.entries.push(kept);
    return id;
  }

  event(event: ConnectionEvent): void {
    this.events.push(event);
    this.entries.push(event);
  }
}

export interface ReplayOptions {
  connection?: number;
  start?: number;
  /** Share one among connections to compare their secrets. */
  identify?: IdentifySecret;
}

/** Records the steps as the proxy would, from `open` on, but rewrites nothing. */
export function replay<Into extends Recorder>(
  { steps }: Pick<Recording, 'steps'>,
  recorder: Into,
  { connection = 1, start = REPLAY_START, identify = newSecretIds() }: ReplayOptions = {},
): Into {
  const about = { time: start, connection, broker: 'localhost:9092' };
  recorder.event({ type: 'open', ...about, client: `127.0.0.1:${40000 + connection}`, nodeId: null });
  recorder.event({ type: 'connected', ...about, dialled: '127.0.0.1:9092' });
  const observer = new Observer({ connection, recorder, identify });
  for (const step of steps) {
    if ('hex' in step) observer.receive(step.from, Buffer.from(step.hex, 'hex'), start + step.ms);
    else observer.close(step.from, step.close, start + step.ms);
  }
  observer.finish(start + (steps.at(-1)?.ms ?? 0));
  return recorder;
}

/** Writes a capture with one connection for each recording, each starting a second after the last one ends. */
export async function writeCapture(path: string, recordings: Pick<Recording, 'steps'>[]): Promise<void> {
  const writer = new LogWriter({ path, replace: false });
  const recorder = new LogRecorder(writer, DEFAULT_RECORDING);
  const { identify } = recorder;
  let start = REPLAY_START;
  for (const [index, recording] of recordings.entries()) {
    replay(recording, recorder, { connection: index + 1, start, identify });
    start += (recording.steps.at(-1)?.ms ?? 0) + 1000;
  }
  await writer.close();
}
