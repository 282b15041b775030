// Why faults do not apply, and what to use.
import type { ReactNode } from 'react';
import type { CaptureStatus } from '../../../shared/api/status.ts';
import { useCapture } from '../../state/capture.ts';
import { resumeProxy } from '../../state/forms/proxy-actions.ts';
import { Button } from '../../ui/button.tsx';
import { Prose } from '../../ui/prose.tsx';

function reasonOf({ run, setup, recording, changeable }: CaptureStatus): string {
  if (changeable) return 'The proxy is stopped. Its rules apply again, as you left them, when it resumes.';
  if (run && !setup)
    return 'Kaftap reads this program through a hook, and it talks straight to its brokers. To inject faults, put a proxy between them: run the command with a broker address (`kaftap run --target`), or start a proxy and point the client at it.';
  if (recording && setup?.options.replay)
    return 'This is a replay, with no broker behind it. To inject faults, start a proxy for a real broker.';
  return 'This traffic did not come through a proxy that is running now, so Kaftap can only read it. To inject faults, start a new capture with a proxy and point the client at it.';
}

/** For a capture that takes no faults. */
export function NoFaults(): ReactNode {
  const reason = useCapture(({ capture }) => (capture ? reasonOf(capture) : ''));
  const resumable = useCapture(({ capture }) => !!capture?.changeable);
  return (
    <p className="fault-obstacle">
      <Prose text={reason} />{' '}
      {resumable && (
        <Button look="link" onClick={resumeProxy.run}>
          Resume
        </Button>
      )}
    </p>
  );
}
