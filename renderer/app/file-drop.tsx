import './file-drop.css';
import { type ReactNode, useEffect, useState } from 'react';
import { shownCapture } from '../state/capture.ts';
import { mayCloseCapture, showRefusal } from '../state/capture-commands.ts';
import { offerFile } from '../state/engine/browser.ts';
import { host } from '../state/engine/connection.ts';
import { showError } from '../state/messages.ts';

function carriesFiles({ dataTransfer }: DragEvent): boolean {
  return dataTransfer?.types.includes('Files') ?? false;
}

async function openDropped([file, another]: File[]): Promise<void> {
  if (another) return showError('Kaftap opens one file at a time');
  const capture = shownCapture();
  if (!file || !(await mayCloseCapture(capture, 'Open another capture?'))) return;
  // The desktop learns the path from the drop itself. A browser has to upload the file.
  if (!window.kaftap) offerFile(file);
  showRefusal(await host.openDropped(capture));
}

/** Opens a file that is dropped anywhere on the window. */
export function FileDrop(): ReactNode {
  const [hovering, setHovering] = useState(false);
  useEffect(() => {
    const listeners = new AbortController();
    const on = (type: 'dragover' | 'dragleave' | 'drop', handle: (event: DragEvent) => void): void =>
      window.addEventListener(
        type,
        (event) => {
          if (!carriesFiles(event)) return;
          // A field for a certificate has taken it.
          if (event.defaultPrevented) return setHovering(false);
          event.preventDefault();
          handle(event);
        },
        { signal: listeners.signal },
      );
    on('dragover', () => setHovering(true));
    on('dragleave', ({ relatedTarget }) => setHovering(relatedTarget !== null));
    on('drop', ({ dataTransfer }) => {
      setHovering(false);
      void openDropped([...(dataTransfer?.files ?? [])]);
    });
    return () => listeners.abort();
  }, []);
  return hovering ? (
    <div className="file-drop">
      Drop a capture, a pcap or a pcapng to open it, or a key log to decrypt with
    </div>
  ) : null;
}
