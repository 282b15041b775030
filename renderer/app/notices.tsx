import { TriangleAlert, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { printable } from '../../shared/format.ts';
import { optionsOfNotice } from '../../shared/options/notice-options.ts';
import { OptionNames } from '../components/option-names.tsx';
import { useCapture } from '../state/capture.ts';
import { Button } from '../ui/button.tsx';

export function Notices(): ReactNode {
  const notices = useCapture((state) => state.capture?.notices);
  const [dismissed, setDismissed] = useState<string[]>([]);
  return (
    <div className="notices" role="status">
      {notices
        ?.filter(({ message }) => !dismissed.includes(message))
        .map(({ code, message }) => (
          <div key={message} className="notice">
            <TriangleAlert className="tone-warning" aria-label="Warning" />
            <p>
              {printable(message)} <OptionNames lead="On the start screen" options={optionsOfNotice(code)} />
            </p>
            <Button look="quiet" aria-label="Dismiss" onClick={() => setDismissed([...dismissed, message])}>
              <X />
            </Button>
          </div>
        ))}
    </div>
  );
}
