import { EyeOff } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Change } from '../../../../shared/capture/frame.ts';
import type { FieldNode, FrameForm } from '../../../../shared/describe/frame-detail.ts';
import { printable } from '../../../../shared/format.ts';

export function ChangedValue({ change }: { change: Change }): ReactNode {
  return (
    <>
      <del className="muted">{printable(String(change.from))}</del> →{' '}
      <ins className="tone-warning">{change.to === null ? 'removed' : printable(String(change.to))}</ins>
    </>
  );
}

export function FieldValue({ node, form }: { node: FieldNode; form: FrameForm }): ReactNode {
  const { change, tone, value, meaning } = node;
  if (change && form === 'forwarded') {
    return (
      <>
        <ChangedValue change={change} />{' '}
        <span className="field-meaning muted">{printable(change.reason)}</span>
      </>
    );
  }
  return (
    <>
      {tone === 'masked' && <EyeOff className="tone-masked" aria-label="Masked" />}
      <span className={node.children ? 'muted' : undefined}>{value}</span>{' '}
      {meaning && (
        <span className={`field-meaning ${tone ? `tone-${tone}` : 'muted'}`}>{printable(meaning)}</span>
      )}
      {change && (
        <span className="field-meaning tone-warning">
          {change.to === null ? 'removed' : 'rewritten'} for the client
        </span>
      )}
    </>
  );
}
