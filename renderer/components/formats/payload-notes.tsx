import { shortId } from '../../../shared/payloads/schema-id.ts';
import './formats.css';
import type { ReactNode } from 'react';
import { printable } from '../../../shared/format.ts';
import type { PayloadSummary } from '../../../shared/records/record-lines.ts';
import { openSchemasDialog } from '../../state/decoding.ts';
import { Badge } from '../../ui/badge.tsx';
import { Button } from '../../ui/button.tsx';

/** How a key or value was read, and the schema id that it has. */
export function PayloadBadges({ payload: { schemaId, decoded } }: { payload: PayloadSummary }): ReactNode {
  const format = decoded && `${decoded.format}${decoded.guessed ? '?' : ''}`;
  const schema = schemaId !== undefined && `schema ${shortId(schemaId)}`;
  if (!format && !schema) return null;
  const hints = [
    decoded?.guessed && 'The bytes look like Protobuf. Without a schema, its fields have only numbers',
    decoded?.type && printable(decoded.type),
    schema && `Schema ${schemaId}, named as Confluent's serializers do`,
  ];
  return (
    <Badge tone="accent" hint={hints.filter(Boolean).join('. ') || undefined}>
      {[format, schema].filter(Boolean).join(', ')}
    </Badge>
  );
}

export function PayloadProblem({ payload: { problem } }: { payload: PayloadSummary }): ReactNode {
  if (!problem) return null;
  return (
    <p className="payload-problem tone-warning">
      {printable(problem)}.{' '}
      <Button look="link" onClick={openSchemasDialog}>
        Choose schemas…
      </Button>
    </p>
  );
}
