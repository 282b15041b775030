import type { RecordStep } from '../../../shared/api/record-list.ts';
import type { Tone } from '../../ui/badge.tsx';

interface StepText {
  text: string;
  /** What went wrong or is unusual. */
  notes: { tone: Tone; text: string }[];
}

const RESENDS = { certain: 'resend', likely: 'likely a resend' };
const COMMIT_VERBS = {
  ok: 'committed',
  unconfirmed: 'asked to commit',
  aborted: 'committed',
  failed: 'failed to commit',
};
const SHARE_VERBS = {
  gap: 'Marked as a gap',
  accept: 'Accepted',
  release: 'Released',
  reject: 'Rejected',
  renew: 'Renewed',
  unknown: 'Acknowledged',
};

function noted(tone: Tone, text: string | false | null): StepText['notes'] {
  return text ? [{ tone, text }] : [];
}

function usualText(step: RecordStep): StepText {
  const by = `by ${step.client || `connection ${step.connection}`}`;
  switch (step.kind) {
    case 'produced':
      return {
        text: `Produced ${by}`,
        notes: [
          ...noted('warning', step.resend && RESENDS[step.resend]),
          ...noted('warning', step.outcome === 'unanswered' && 'no response'),
          ...noted('neutral', step.outcome === 'acks-0' && 'acks=0'),
        ],
      };
    case 'acknowledged':
      return {
        text: `Acknowledged ${step.offset === null ? 'with no offset' : `at offset ${step.offset}`}`,
        notes: [],
      };
    case 'failed':
      return {
        text: step.injected ? 'An injected fault answered' : 'The broker answered',
        notes: noted('error', step.error),
      };
    case 'transaction-ended':
      return step.committed
        ? { text: 'Its transaction was committed', notes: [] }
        : { text: 'Its transaction was', notes: noted('warning', 'aborted') };
    case 'fetched':
      return {
        text: `Fetched ${by}${step.group === null ? '' : ` in group ${step.group}`}, at offset ${step.offset}`,
        notes: [
          ...noted('warning', step.again && 'delivered again'),
          ...noted('warning', step.aborted && 'aborted'),
          ...noted('neutral', step.dropped && 'dropped by the consumer'),
        ],
      };
    case 'committed':
      return {
        text: `Group ${step.group} ${COMMIT_VERBS[step.result]} offset ${step.offset}`,
        notes: [
          ...noted('error', step.error),
          ...noted('warning', (step.result === 'aborted' || step.result === 'unconfirmed') && step.result),
        ],
      };
    case 'share-acknowledged':
      return {
        text: `${SHARE_VERBS[step.type]} ${by} in share group ${step.group}`,
        notes: noted('error', step.error),
      };
  }
}

export function stepText(step: RecordStep): StepText {
  const { text, notes } = usualText(step);
  return { text, notes: [...notes, ...noted('warning', step.withheld && 'withheld by a fault')] };
}
