import type { FaultSuggestion } from './suggestions.ts';

/** What applications most often meet, as the Faults panel offers it. */
export const PRESETS: readonly FaultSuggestion[] = [
  { title: 'Lose an acknowledgement', rule: 'lose-reply times 1 when api == Produce' },
  { title: 'Refuse logins', rule: 'refuse-login' },
  { title: 'Expire sessions', rule: 'expire-session 30s' },
  { title: 'Drop a connection', rule: 'disconnect times 1' },
  { title: 'Move a leader', rule: 'error NOT_LEADER_OR_FOLLOWER times 3' },
  { title: 'Too few replicas', rule: 'error NOT_ENOUGH_REPLICAS times 3' },
  { title: 'Record too large', rule: 'error MESSAGE_TOO_LARGE times 1' },
  { title: 'Rebalance a group', rule: 'error REBALANCE_IN_PROGRESS times 1 when api == Heartbeat' },
  { title: 'Slow broker', rule: 'delay 3s' },
  { title: 'Exceed a quota', rule: 'throttle 2s when api == Produce || api == Fetch' },
];
