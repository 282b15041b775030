import { Copy, Inbox, Radio } from 'lucide-react';
import type { ReactNode } from 'react';
import { copyAddress } from '../capture/commands.ts';
import { useCapture } from '../capture/store.ts';
import { Button } from '../widgets/button.tsx';
import { Loading, Placeholder } from '../widgets/placeholder.tsx';

export function NoFrames(): ReactNode {
  const capture = useCapture((state) => state.capture);
  if (!capture || capture.loading !== null) return <Loading />;
  if (capture.rows > 0) return <Placeholder icon={<Inbox />} title="No frames here" />;
  if (!capture.recording) return <Placeholder icon={<Inbox />} title="This capture holds no traffic" />;
  return (
    <Placeholder icon={<Radio />} title="Waiting for a client">
      <p>Change one setting in your client and leave its login as it is.</p>
      <Button title="Copy the address for clients" onClick={copyAddress.run}>
        <code>bootstrap.servers={capture.setup?.listen}</code> <Copy />
      </Button>
    </Placeholder>
  );
}
