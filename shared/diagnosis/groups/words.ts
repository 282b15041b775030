// How a group's doings read, in findings, the Groups view and reports.
import { quoted } from '../words.ts';
import type { Cause, Member, Rebalance } from './group-state.ts';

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
