import { setTimeout as sleep } from 'node:timers/promises';
import { UserError } from '../../shared/user-error.ts';
import type { Recording } from './recording.ts';

const HELLO_TIMEOUT_MS = 5000;
const POLL_MS = 100;

/** Waits for the agent to report its JVM's name. An agent that serves another Kaftap never does. */
export async function waitForAgent(recording: Recording, pid: number): Promise<string> {
  for (let waited = 0; waited < HELLO_TIMEOUT_MS; waited += POLL_MS) {
    await recording.settled();
    const [name] = recording.capture.diagnoser.captureFacts.hookedProcesses ?? [];
    if (name !== undefined) return name;
    await sleep(POLL_MS);
  }
  throw new UserError(
    `The agent in JVM ${pid} did not answer. If another Kaftap is watching it, stop that one`,
  );
}
