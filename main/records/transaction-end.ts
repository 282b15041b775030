import { decodeFrame } from '../../shared/capture/decode.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { clusterOf } from './cluster-of.ts';

/** Producers that share a client id end their transactions among each other's. */
const MAX_REQUESTS_READ = 1000;

/** The EndTxn response that settled the transaction to which the request at `row` belongs. */
export function transactionEnd(
  capture: Capture,
  row: number,
  producer: { id: bigint; epoch: number },
): { row: number; committed: boolean } | undefined {
  const { index } = capture;
  const apiKeys = index.apiKey.subarray(0, index.rows);
  const clusterAt = (at: number): unknown => clusterOf(capture, index.connection[at] ?? 0);
  let read = 0;
  for (let at = apiKeys.indexOf(API.EndTxn, row); at >= 0; at = apiKeys.indexOf(API.EndTxn, at + 1)) {
    const answer = index.partner[at] ?? -1;
    if (index.has(at, ROW.response) || answer < 0 || index.client[at] !== index.client[row]) continue;
    const request = capture.frameAt(at);
    if (!request || ++read > MAX_REQUESTS_READ) break;
    const { ProducerId, ProducerEpoch, Committed } = decodeFrame(request).body;
    if (ProducerId !== producer.id || clusterAt(at) !== clusterAt(row)) continue;
    if (ProducerEpoch !== producer.epoch) break;
    if (!index.has(answer, ROW.error)) return { row: answer, committed: Committed === true };
  }
  return undefined;
}
