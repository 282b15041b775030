import { onSeveralDays } from '../../shared/format.ts';
import type { Capture } from './capture.ts';

/** Whether its times need their dates. The last row need not be the latest: a pcap's failed dials are listed at its end. */
export function spansDays({ index, diagnoser }: Capture): boolean {
  const { rows, time } = index;
  return rows > 0 && onSeveralDays([time[0] ?? 0, time[rows - 1] ?? 0, diagnoser.captureFacts.now]);
}
