import { expect, it } from 'vitest';
import { loadSamples } from '../../main/testing/messages.ts';
import { scanFetchRequest, scanFetchResponse } from './scan-fetch.ts';

const samples = (direction) =>
  loadSamples().filter((sample) => sample.api === 'Fetch' && sample.direction === direction);
const topicOf = (topic) => topic.Topic ?? topic.TopicId;
/** With other bytes around it, as in a block of the log. */
const rangeOf = (frame) => ({
  source: Buffer.from(`ffffff${frame}0000`, 'hex'),
  start: 3,
  end: 3 + frame.length / 2,
});
const offset = (value) => Number(value ?? -1);

it('reads what Kafka wrote in a request of every version', () => {
  expect(samples('request').length).toBeGreaterThan(14);
  for (const { version, frame, body } of samples('request'))
    expect(scanFetchRequest(rangeOf(frame), version), `v${version}`).toEqual({
      fromReplica: body.ReplicaId >= 0 || body.ReplicaState !== undefined,
      maxWaitMs: body.MaxWaitMs,
      minBytes: body.MinBytes,
      readCommitted: body.IsolationLevel === 1,
      sessionEpoch: body.SessionEpoch ?? -1,
      partitions: body.Topics.flatMap((topic) =>
        topic.Partitions.map((data) => ({
          topic: topicOf(topic),
          partition: data.Partition,
          offset: offset(data.FetchOffset),
        })),
      ),
      forgotten: (body.ForgottenTopicsData ?? []).flatMap((topic) =>
        topic.Partitions.map((partition) => ({ topic: topicOf(topic), partition })),
      ),
    });
});

it('reads what Kafka wrote in a response of every version', () => {
  expect(samples('response').length).toBeGreaterThan(14);
  for (const { version, frame, body } of samples('response'))
    expect(scanFetchResponse(rangeOf(frame), version), `v${version}`).toEqual({
      errorCode: body.ErrorCode ?? 0,
      sessionId: body.SessionId ?? 0,
      partitions: body.Responses.flatMap((topic) =>
        topic.Partitions.map((data) => ({
          topic: topicOf(topic),
          partition: data.PartitionIndex,
          errorCode: data.ErrorCode,
          highWatermark: offset(data.HighWatermark),
          lastStableOffset: offset(data.LastStableOffset),
          logStartOffset: offset(data.LogStartOffset),
          hasRecords: data.Records?.length > 0,
        })),
      ),
    });
});

it('gives nothing for a frame that is cut', () => {
  for (const { version, frame } of samples('request'))
    expect(scanFetchRequest(rangeOf(frame.slice(0, -2)), version)).toBeUndefined();
});
