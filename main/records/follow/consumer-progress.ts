// What consumers told the cluster about a record: their commits past it, and a share group's acknowledgements.
import type { StepFacts } from '../../../shared/api/record-list.ts';
import { decodeFrame } from '../../../shared/capture/decode.ts';
import { printable } from '../../../shared/format.ts';
import { API } from '../../../shared/protocol/api-keys.ts';
import { errorName } from '../../../shared/protocol/error-codes.ts';
import { asList, asNumber, asStructs, asText, type Struct } from '../../../shared/protocol/value.ts';
import type { RecordSet } from '../../../shared/records/record-sets.ts';
import type { Capture } from '../../capture/capture.ts';
import { CaptureSource } from '../../capture/filter-source.ts';
import { ROW } from '../../capture/row-index.ts';
import { transactionEnd } from '../transaction-end.ts';

export type RowStep = StepFacts & { row: number };

const COMMITS = new Set<number>([API.OffsetCommit, API.TxnOffsetCommit]);
const SHARE_REQUESTS = new Set<number>([API.ShareFetch, API.ShareAcknowledge]);
/** By their number (KIP-932, KIP-1222). */
const ACKNOWLEDGE_TYPES = ['gap', 'accept', 'release', 'reject', 'renew'] as const;

export class ConsumerProgress {
  readonly steps: RowStep[] = [];

  private readonly capture: Capture;
  private readonly source: CaptureSource;
  private readonly set: RecordSet;
  private readonly offsets: bigint[];
  private readonly firstRow: number;
  private readonly groupsByClient = new Map<string | null, Set<string>>();
  /** By group, the results of its commits that are among the steps. */
  private readonly results = new Map<string, Set<string>>();

  /** The record is at each of `offsets`, and is first seen at `firstRow`. */
  constructor(capture: Capture, set: RecordSet, offsets: bigint[], firstRow: number) {
    this.capture = capture;
    this.source = new CaptureSource(capture);
    this.set = set;
    this.offsets = offsets;
    this.firstRow = firstRow;
  }

  wants(row: number): boolean {
    const { index } = this.capture;
    const apiKey = index.apiKey[row] ?? -1;
    const relevant = apiKey === API.OffsetFetch || COMMITS.has(apiKey) || SHARE_REQUESTS.has(apiKey);
    return relevant && !index.has(row, ROW.response);
  }

  read(row: number): void {
    const apiKey = this.source.apiKey(row);
    if (!SHARE_REQUESTS.has(apiKey)) {
      const client = this.capture.clientIdAt(row);
      const groups = this.groupsByClient.get(client) ?? new Set();
      for (const group of this.source.groups(row)) groups.add(group);
      this.groupsByClient.set(client, groups);
    }
    if (row < this.firstRow || apiKey === API.OffsetFetch) return;
    const request = this.source.body(row);
    const asked = this.partitionIn(request);
    if (asked && COMMITS.has(apiKey)) this.readCommit(row, request, asked);
    else if (asked) this.readAcknowledgements(row, request, asked);
  }

  /** The groups in which the client id of this fetch is known. A ShareFetch names its own. */
  groupsOf(row: number): readonly string[] {
    const named = this.source.groups(row);
    return named.length > 0 ? named : [...(this.groupsByClient.get(this.capture.clientIdAt(row)) ?? [])];
  }

  private readCommit(row: number, request: Struct, { CommittedOffset: offset }: Struct): void {
    const group = printable(asText(request.GroupId) ?? '');
    const results = this.results.get(group) ?? new Set();
    if (typeof offset !== 'bigint' || results.has('ok') || !this.offsets.some((own) => own < offset)) return;
    const code = asNumber(this.partitionIn(this.responseTo(row))?.ErrorCode);
    const result = code === 0 ? this.resultOfAccepted(row, request) : code ? 'failed' : 'unconfirmed';
    if (results.has(result)) return;
    this.results.set(group, results.add(result));
    this.steps.push({
      kind: 'committed',
      row,
      group,
      offset: String(offset),
      result,
      error: code ? errorName(code) : null,
    });
  }

  /** Offsets that are sent in a transaction count only once that commits. */
  private resultOfAccepted(
    row: number,
    { ProducerId: id, ProducerEpoch }: Struct,
  ): 'ok' | 'aborted' | 'unconfirmed' {
    if (typeof id !== 'bigint') return 'ok';
    const end = transactionEnd(this.capture, row, { id, epoch: Number(ProducerEpoch) });
    return end ? (end.committed ? 'ok' : 'aborted') : 'unconfirmed';
  }

  private readAcknowledgements(row: number, request: Struct, asked: Struct): void {
    for (const { FirstOffset, LastOffset, AcknowledgeTypes } of asStructs(asked.AcknowledgementBatches)) {
      const offset = this.offsets.find((own) => own >= Number(FirstOffset) && own <= Number(LastOffset));
      if (offset === undefined) continue;
      // One type stands for the whole range.
      const types = asList(AcknowledgeTypes);
      const type = types[types.length === 1 ? 0 : Number(offset) - Number(FirstOffset)];
      const response = this.responseTo(row);
      const answer = this.partitionIn(response);
      const code =
        asNumber(response.ErrorCode) || asNumber(answer?.AcknowledgeErrorCode ?? answer?.ErrorCode);
      this.steps.push({
        kind: 'share-acknowledged',
        row,
        group: printable(asText(request.GroupId) ?? ''),
        type: ACKNOWLEDGE_TYPES[Number(type)] ?? 'unknown',
        error: code ? errorName(code) : null,
      });
    }
  }

  private responseTo(row: number): Struct {
    const response = this.capture.frameAt(this.capture.index.partner[row] ?? -1);
    return response ? decodeFrame(response).body : {};
  }

  private partitionIn({ Topics, Responses }: Struct): Struct | undefined {
    const topic = asStructs(Topics ?? Responses).find(
      (each) => this.capture.topics.of(each) === this.set.topic,
    );
    return asStructs(topic?.Partitions).find(({ PartitionIndex }) => PartitionIndex === this.set.partition);
  }
}
