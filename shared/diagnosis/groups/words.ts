// How a group's doings read, in findings, the Groups view and reports.
import type { RuleId } from '../rule.ts';
import { quoted } from '../words.ts';
import type { Cause, Member, Rebalance } from './group-state.ts';

const GROUP_RULES: readonly string[] = [
  'consumer-idle',
  'poll-interval-exceeded',
  'session-timed-out',
  'rebalance-loop',
  'instance-id-duplicate',
  'assignor-mismatch',
  'subscription-mismatch',
  'commit-per-record',
] satisfies RuleId[];

/** Whether a group's timeline explains this rule's findings. */
export function isGroupRule(rule: string): boolean {
  return GROUP_RULES.includes(rule);
}

const CAUSES: Record<Cause, string> = {
  joined: 'joined',
  returned: 'joined again',
  left: 'left',
  'timed-out': 'stopped sending heartbeats',
  subscribed: 'subscribed to more topics',
  resubscribed: 'changed its subscription',
  rejoined: 'asked to rejoin',
  unseen: 'Something outside the capture, such as another member or a new partition',
};

export function causeInWords(
  { cause, member, reason }: Rebalance,
  nameOf: (member: Member) => string,
): string {
  return `${member ? `${nameOf(member)} ` : ''}${CAUSES[cause]}${reason ? `: ${quoted(reason)}` : ''}`;
}
