import { CircleAlert } from 'lucide-react';
import type { ReactNode } from 'react';
import { ListTools, Tool } from '../../components/list/list-tools.tsx';
import { nextError } from './commands.ts';

export function FrameTools(): ReactNode {
  return (
    <>
      <ListTools />
      <Tool command={nextError} icon={<CircleAlert />} name="Next error" />
    </>
  );
}
