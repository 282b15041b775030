import { TriangleAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { printable } from '../../shared/format.ts';
import { flagsToLabels } from '../../shared/options/phrase.ts';
import { useCapture } from '../state/capture.ts';
import { beginEdit, changeOptions } from '../state/forms/proxy-actions.ts';
import { Button } from '../ui/button.tsx';

function Unreachable(): ReactNode {
  const reason = useCapture((state) => state.capture?.unreachable);
  if (!reason) return null;
  return (
    <div className="notice">
      <TriangleAlert className="tone-error" aria-label="Error" />
      <p>Kaftap cannot reach {printable(reason, 1000)}. It keeps trying.</p>
      <Button look="link" onClick={changeOptions.run}>
        Change the address…
      </Button>
    </div>
  );
}

export function Notices(): ReactNode {
  const notices = useCapture((state) => state.capture?.notices);
  const changeable = useCapture((state) => !!state.capture?.changeable);
  const [dismissed, setDismissed] = useState<string[]>([]);
  return (
    <div className="notices" role="status">
      <Unreachable />
      {notices
        ?.filter(({ message }) => !dismissed.includes(message))
        .map(({ code, message }) => (
          <div key={message} className="notice">
            <TriangleAlert className="tone-warning" aria-label="Warning" />
            <p>{flagsToLabels(printable(message))}</p>
            {code === 'tls-relayed' && changeable && (
              <Button look="link" onClick={() => beginEdit({ shown: true, focus: 'listenTls' })}>
                Change the options…
              </Button>
            )}
            <Button look="quiet" aria-label="Dismiss" onClick={() => setDismissed([...dismissed, message])}>
              <X />
            </Button>
          </div>
        ))}
    </div>
  );
}
