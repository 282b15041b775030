// The calls behind "Run a command" and "Attach to a JVM". A window describes a run, but only the front may
// allow one.
import * as z from 'zod/mini';
import { tlsSwitches } from '../options/proxy-options.ts';
import type { Answered, Outcome } from './engine.ts';
import type { NamedCapture } from './named-capture.ts';
import { tlsFiles } from './tls-files.ts';

export const runRequest = z.discriminatedUnion('kind', [
  /** `line` is for the user's shell. An empty `folder` is their home. A `target` is as for `run --target`. */
  z.strictObject({
    kind: z.literal('command'),
    line: z.string(),
    folder: z.string(),
    target: z.optional(z.string()),
    /** For the proxy that stands in for the `target`. */
    tls: z.optional(z.strictObject({ options: tlsSwitches, files: tlsFiles })),
  }),
  z.strictObject({ kind: z.literal('attach'), pid: z.int() }),
  /** Waits for programs that the user starts with the variables in `RunStatus`. */
  z.strictObject({ kind: z.literal('environment') }),
]);

export type RunRequest = z.infer<typeof runRequest>;

export const BROWSER_RUNS_NOTHING =
  'A browser can run nothing and attach to nothing. On the server, use `kaftap run --web -- COMMAND` or `kaftap attach PID`.';

export interface RunStatus {
  /** `terminal` is `kaftap run --web`, where the command belongs to the terminal. */
  kind: RunRequest['kind'] | 'terminal';
  /** The program, without its arguments, which may hold a secret. */
  name: string;
  /** For a command, true also while processes that it started outlive it. */
  running: boolean;
  ending?: { code: number } | { signal: string };
  /** To say if the command ends and no client has connected. */
  ifSilent?: string;
  /** What a program needs in its environment to find this capture. */
  variables?: Record<string, string>;
}

export interface RunApi {
  /** The end of what the command has printed, with secrets masked. `cut` says that there was more. */
  runOutput(): Promise<{ text: string; cut: boolean }>;
  /** Ends the command and all that it started. The capture goes on, for the next run. */
  stopCommand(capture: NamedCapture): Promise<Outcome>;
  /** Repeats the command that the user allowed, into the same capture. */
  runAgain(capture: NamedCapture): Promise<Outcome>;
}

export interface RunHostApi {
  /** Starts a new capture. Null when the user declines. */
  askAndRun(request: RunRequest, capture: NamedCapture): Promise<Outcome | null>;
  listJvms(): Promise<Answered<{ jvms: { pid: number; name: string }[] }>>;
  /** Null when the user cancels. */
  chooseFolder(): Promise<string | null>;
}
