import type { Cluster } from '../../shared/diagnosis/clusters.ts';
import { newHistory } from '../../shared/diagnosis/history.ts';
import { addEventToHistory } from '../../shared/diagnosis/update-history.ts';
import type { Capture } from '../capture/capture.ts';

/** A connection's opening is enough to tell, so none of its frames is read. */
export function clusterOf(capture: Capture, connection: number): Cluster {
  const kept = capture.diagnoser.find(connection);
  const history = kept ?? newHistory(connection);
  if (!kept) for (const event of capture.openingOf(connection)) addEventToHistory(history, event, -1);
  return capture.diagnoser.captureFacts.clusters.clusterOf(history);
}
