import type { ReactNode } from 'react';
import type { Label } from '../../shared/capture/frame.ts';
import type { FrameRow, Row } from '../../shared/describe/rows.ts';
import { counted } from '../../shared/format.ts';
import { Badge, type Tone } from './badge.tsx';

export function rowTitle(row: Row): string {
  if (row.kind === 'event') return row.title;
  // A raw token has no header, and so no version on the wire.
  return row.version === null || row.labels.includes('raw-sasl') ? row.api : `${row.api} v${row.version}`;
}

const MAX_ERROR_BADGES = 2;
const ROUTINE_HINT = 'Routine: a normal step of the protocol, or success soon followed';

const LABELS: Record<Label, { tone: Tone; text(row: FrameRow): string; hint: string }> = {
  'raw-sasl': {
    tone: 'raw',
    text: () => 'legacy raw SASL',
    hint: 'A bare token after SaslHandshake v0: no Kafka header and no error code',
  },
  reauth: { tone: 'accent', text: () => 're-authentication', hint: 'A new login on an open connection' },
  'versions-rewritten': {
    tone: 'warning',
    text: ({ rewritten }) => `${counted(rewritten, 'range')} rewritten`,
    hint: 'Kaftap narrowed the API versions that the client sees',
  },
  'addresses-rewritten': {
    tone: 'accent',
    text: ({ rewritten }) => `${counted(rewritten, 'address', 'addresses')} rewritten`,
    hint: 'Kaftap replaced the brokers’ addresses with those of its own listeners',
  },
  'hint-hidden': {
    tone: 'neutral',
    text: () => 'leader hint hidden',
    hint: 'Kaftap’s address did not fit in this large response, so the client was not told the new leader’s',
  },
  injected: {
    tone: 'warning',
    text: () => 'injected',
    hint: 'A fault rule made Kaftap answer, withhold, delay or change this frame',
  },
  masked: { tone: 'neutral', text: () => 'masked', hint: 'Secret bytes were relayed but not kept' },
  decrypted: { tone: 'neutral', text: () => 'decrypted', hint: 'Sent under TLS, and read with a key log' },
  malformed: { tone: 'error', text: () => 'malformed', hint: 'Relayed unchanged, but it cannot be decoded' },
  'unknown-api': {
    tone: 'warning',
    text: () => 'unknown API',
    hint: 'Relayed, but Kaftap has no schema for it',
  },
  'no-response-expected': { tone: 'neutral', text: () => 'no response expected', hint: 'Sent with acks=0' },
  'not-kept': {
    tone: 'warning',
    text: () => 'not kept',
    hint: 'Relayed, but its bytes are not in the capture',
  },
  shortened: {
    tone: 'warning',
    text: () => 'shortened',
    hint: 'Relayed whole, but the capture was full and keeps only a few items of each list',
  },
  'records-dropped': {
    tone: 'neutral',
    text: () => 'records not kept',
    hint: 'Relayed whole, but the capture leaves out the record contents',
  },
};

/** `brief` leaves out what would crowd a line of the list. */
export function RowBadges({ row, brief = false }: { row: Row; brief?: boolean }): ReactNode {
  if (row.kind === 'event') return row.failed && <Badge tone="error">failed</Badge>;
  const errors = brief ? row.errors.slice(0, MAX_ERROR_BADGES) : row.errors;
  const tone = row.failed ? 'error' : 'neutral';
  const labels = row.labels.filter((label) => !brief || (label !== 'masked' && label !== 'decrypted'));
  return (
    <>
      {errors.map((name) => (
        <Badge key={name} tone={tone} hint={row.failed ? undefined : ROUTINE_HINT}>
          {name}
        </Badge>
      ))}
      {errors.length < row.errors.length && <Badge tone={tone}>+{row.errors.length - errors.length}</Badge>}
      {labels.map((label) => (
        <Badge key={label} tone={LABELS[label].tone} hint={LABELS[label].hint}>
          {LABELS[label].text(row)}
        </Badge>
      ))}
      {row.login === 'accepted' && <Badge tone="ok">logged in</Badge>}
      {row.login === 'refused' && errors.length === 0 && <Badge tone="error">login refused</Badge>}
    </>
  );
}
