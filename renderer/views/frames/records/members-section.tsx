import './records.css';
import { type ReactNode, useCallback } from 'react';
import type { FrameDetail } from '../../../../shared/describe/frame-detail.ts';
import { blobFacts } from '../../../../shared/records/group-blobs.ts';
import { engine } from '../../../state/engine/connection.ts';
import { useAnswer } from '../../../state/use-answer.ts';
import { FactList } from '../../../ui/fact-list.tsx';
import { Placeholder, Unanswered } from '../../../ui/placeholder.tsx';

/** What the members of a consumer group subscribe to, and what they are assigned. */
export function MembersSection({ frame }: { frame: FrameDetail }): ReactNode {
  const answer = useAnswer(useCallback(() => engine.groupBlobs(frame.row), [frame.row]));
  if (answer.state !== 'ready') return <Unanswered answer={answer} title="The members could not be read" />;
  if (answer.value.length === 0) {
    return (
      <Placeholder title="No subscription or assignment here">
        <p>Only a group's leader is told of the other members, and only after a join without error.</p>
      </Placeholder>
    );
  }
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <ul className="group-members" aria-label="Subscriptions and assignments" tabIndex={0}>
      {answer.value.map((blob, index) => (
        <li key={index}>
          <FactList facts={blobFacts(blob)} />
        </li>
      ))}
    </ul>
  );
}
