import type { ReactNode } from 'react';
import type { Change } from '../../../../shared/capture/frame.ts';
import type { FrameDetail } from '../../../../shared/describe/frame-detail.ts';
import { printable } from '../../../../shared/format.ts';
import { trailToPath } from './field-nodes.ts';
import { ChangedValue } from './field-value.tsx';
import { selectField, useDetail } from './store.ts';

function showField(frame: FrameDetail, change: Change): void {
  // A removed item exists only in what the broker sent.
  const form = change.to === null ? 'received' : 'forwarded';
  selectField(trailToPath(frame[form]?.fields ?? [], change.path));
  useDetail.setState({ tab: form, section: 'fields' });
}

export function ChangeList({ frame }: { frame: FrameDetail }): ReactNode {
  return (
    <ul className="change-list" aria-label="Changes">
      {frame.changes.map((change) => (
        <li key={change.path}>
          <button type="button" title="Show this field" onClick={() => showField(frame, change)}>
            <code>{printable(change.path)}</code>{' '}
            <code>
              <ChangedValue change={change} />
            </code>{' '}
            <span className="change-reason">{printable(change.reason)}</span>
          </button>
        </li>
      ))}
    </ul>
  );
}
