import { errorCode } from '../system-error.ts';

/** Whether a process runs as this user, runs as another, or is not there. */
export function processState(pid: number): 'own' | 'foreign' | 'gone' {
  try {
    // Signal 0 is never delivered. An id of 0 or less would name a group of processes.
    return pid > 0 && process.kill(pid, 0) ? 'own' : 'gone';
  } catch (error) {
    return errorCode(error) === 'EPERM' ? 'foreign' : 'gone';
  }
}
