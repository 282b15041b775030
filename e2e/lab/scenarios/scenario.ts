import type { Lab } from '../lab.ts';
import type { Job } from './job.ts';
import type { Client, ProgramResult, RunningProgram } from './program.ts';

/** What a scenario works with. Its programs are killed when it ends. */
export interface ScenarioContext {
  lab: Lab;
  client: Client;
  /** HOST:PORT of the proxy. */
  bootstrap: string;
  /** Runs a job to its end, through the proxy. The client's errors are part of the result. */
  run(job: Job, options?: ProgramOptions): Promise<ProgramResult>;
  start(job: Job, options?: ProgramOptions): Promise<RunningProgram>;
}

interface ProgramOptions {
  /** Another client than the one being recorded. */
  client?: Client;
  /** Goes straight to the lab, and so stays out of the capture. */
  direct?: boolean;
}

/** Recorded once for each of its clients. */
export interface Scenario {
  clients: readonly Client[];
  /** Exactly the rules that the capture must give. None, for a healthy run. */
  rules: string[];
  /** Plays for all clients at the same time, each through a proxy of its own. */
  together?: boolean;
  proxyArgs?(lab: Lab): string[] | Promise<string[]>;
  play(context: ScenarioContext): Promise<void>;
}

export type Scenarios = Record<string, Scenario>;
