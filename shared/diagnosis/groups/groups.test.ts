import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { describe, expect, test } from 'vitest';
import { exportCapture } from '../../../main/export/export.ts';
import { findingsOf, openCapture, recordedCapture, testFolder } from '../../../main/testing/captures.ts';
import { layoutNamed, request, response } from '../../../main/testing/messages.ts';
import { newFrame } from '../../capture/frame.ts';
import { MAX_GROUP_MARKS, MAX_GROUP_MEMBERS, MAX_GROUPS, MAX_MEMBER_COMMITS } from '../../limits.ts';
import { drawGroup, listGroups } from '../diagnoser/group-timeline.ts';
import { isGroupRule } from './words.ts';

const FIXTURES = fileURLToPath(new URL('../../../fixtures/', import.meta.url));
const open = (name) => openCapture(join(FIXTURES, `${name}.kaftap`));
const groupFindings = (capture) => findingsOf(capture).filter(({ rule }) => isGroupRule(rule));
const rulesOf = (capture) => groupFindings(capture).map(({ rule }) => rule);

function timelineOf({ diagnoser: { captureFacts } }) {
  return drawGroup(captureFacts, listGroups(captureFacts)[0].key);
}

async function exported(capture, options) {
  const path = join(testFolder(), 'exported');
  const { signal } = new AbortController();
  await exportCapture(
    capture,
    { form: 'kaftap', part: {}, anonymize: false, ...options },
    { path, replace: false },
    { signal },
  );
  return path;
}

const without = async (capture, filter) =>
  openCapture(await exported(capture, { part: { filter: `not (${filter})` } }));

describe('real groups', () => {
  test.for([
    ['scenarios/slow-poll--aiokafka', '`max_poll_interval_ms`'],
    ['scenarios/slow-handler--kafkajs', '`heartbeat()`'],
    ['scenarios/frozen-member--franz-go', '`kgo.SessionTimeout`'],
    ['scenarios/frozen-in-transaction--franz-go', '`kgo.SessionTimeout`'],
    ['scenarios/instance-id-twice--sarama', '`Consumer.Group.InstanceId`'],
    ['scenarios/assignor-mismatch--franz-go', '`kgo.Balancers`'],
    ['scenarios/consumer-idle--sarama', 'add partitions'],
    ['scenarios/two-subscriptions--kafkajs', '`groupId`'],
    ['scenarios/crash-loop--sarama', 'stop so soon'],
    ['cases/java-max-poll-classic', '`max.poll.records`'],
    ['cases/java-max-poll-kip848', '`max.poll.interval.ms`'],
    ['cases/rdkafka-more-consumers-than-partitions', 'add partitions'],
  ])('%s has one finding with a fix for its client, anonymized too', async ([name, fix]) => {
    const capture = await open(name);
    expect(groupFindings(capture)).toMatchObject([
      { fix: expect.stringContaining(fix), subject: { kind: 'group' } },
    ]);
    expect(rulesOf(await openCapture(await exported(capture, { anonymize: true })))).toEqual(
      rulesOf(capture),
    );
  });

  test('an anonymized assignment keeps its partitions and loses its topic', async () => {
    const copy = await openCapture(
      await exported(await open('cases/rdkafka-max-poll-classic'), { anonymize: true }),
    );
    const timeline = timelineOf(copy);
    expect(JSON.stringify(timeline)).not.toContain('spe-');
    expect(timeline.lanes[1].items.map(({ text }) => text)).toContainEqual(
      expect.stringMatching(/topic-\d\[0,1\]/),
    );
  });

  test('a cooperative handover is one rebalance, with its cause', async () => {
    const { rebalances, partitions } = timelineOf(await open('scenarios/healthy-scale--franz-go'));
    expect(rebalances.map(({ cause }) => cause.split(':')[0])).toEqual([
      'worker-1 joined',
      'worker-2 joined',
      'worker-3 joined',
      'worker-3 left',
      'worker-2 left',
    ]);
    expect(partitions.map(({ partition, lastOwner }) => [partition, lastOwner])).toEqual(
      [0, 1, 2].map((index) => [index, 'worker-1']),
    );
  });

  test("a frozen member's partitions stand still for its whole session timeout", async () => {
    const { rebalances, lanes, partitions } = timelineOf(await open('scenarios/frozen-member--sarama'));
    expect(rebalances[2].cause).toBe('worker-2 stopped sending heartbeats');
    expect(rebalances[2].stoppedMs).toBeGreaterThan(6000);
    expect(lanes[1].items.map(({ kind }) => kind)).toEqual(expect.arrayContaining(['silence', 'evicted']));
    const ten = { offset: 10 };
    expect(partitions).toMatchObject(
      Array(4).fill({ position: ten, committed: ten, highWatermark: ten, lag: 0 }),
    );
  });

  test.for(['kafkajs', 'franz-go'])(
    'offsets that %s sends in a transaction count once it commits',
    async (client) => {
      const capture = await open(`scenarios/healthy-exactly-once--${client}`);
      const anonymized = await openCapture(await exported(capture, { anonymize: true }));
      for (const { lanes, partitions } of [timelineOf(capture), timelineOf(anonymized)]) {
        expect(lanes).toHaveLength(1);
        expect(lanes[0].items.filter(({ kind }) => kind === 'commit')).toHaveLength(2);
        expect(partitions).toMatchObject([
          { committed: { offset: 2 }, highWatermark: { offset: 5 }, lag: 3 },
        ]);
      }
      expect(timelineOf(await without(capture, 'api == EndTxn')).partitions).toMatchObject([
        { committed: null },
      ]);
    },
  );

  test('a transaction that commits for a group without members gets a lane', async () => {
    const whole = await open('scenarios/healthy-exactly-once--kafkajs');
    const { lanes, partitions } = timelineOf(
      await without(whole, 'api != TxnOffsetCommit and api != EndTxn'),
    );
    expect(lanes.map(({ items }) => items.map(({ kind }) => kind))).toEqual([['commit', 'commit']]);
    expect(partitions).toMatchObject([{ committed: { offset: 2 } }]);
  });

  test('a mismatch of subscriptions is not resolved by a shutdown', async () => {
    expect(groupFindings(await open('cases/kafkajs-stray-topic-then-exit'))).toMatchObject([
      { rule: 'subscription-mismatch', severity: 'error', resolved: false },
    ]);
  });

  test('a member that is outside the capture is counted, and not blamed', async () => {
    const whole = await open('cases/rdkafka-max-poll-classic');
    const capture = await openCapture(await exported(whole, { part: { client: 'spe-steady' } }));
    const { lanes, rebalances, notes } = timelineOf(capture);
    expect(lanes).toHaveLength(1);
    expect(rebalances[1].cause).toContain('outside the capture');
    expect(notes.join()).toContain('outside the capture');
    expect(rulesOf(capture)).toEqual([]);
  });

  test.for(['html', 'md'])('a report in %s draws the group that has a finding', async (form) => {
    const report = async (name) => readFileSync(await exported(await open(name), { form }), 'utf8');
    const text = await report('cases/rdkafka-max-poll-classic');
    expect(text).toContain(form === 'html' ? '<div class="lane">spe-slow' : 'section spe-slow');
    expect(text).toContain('spe-slow left, probably because it exceeded its poll interval');
    expect(await report('cases/rdkafka-scale-up-classic-ok')).not.toContain('Work stopped');
  });

  const scaling = readdirSync(join(FIXTURES, 'scenarios')).flatMap(
    (file) => file.match(/^healthy-scale.*(?=\.kaftap)/) ?? [],
  );
  test.for(scaling)('%s gives no finding with frames missing', async (name) => {
    const capture = await open(`scenarios/${name}`);
    for (const filter of [
      'api == Heartbeat',
      'api == SyncGroup',
      'api == JoinGroup',
      'frame < 120',
      'frame > 80 and frame < 200',
    ])
      expect(rulesOf(await without(capture, filter)), filter).toEqual([]);
  });

  test('a consumer that quits at its refused commit, and never rejoins, exceeded its poll interval', async () => {
    const whole = await open('cases/rdkafka-max-poll-classic');
    const [, refusal] = groupFindings(whole)[0].frames;
    const findings = findingsOf(await without(whole, `frame > ${refusal}`));
    expect(findings).toMatchObject([
      { rule: 'poll-interval-exceeded', severity: 'error', certainty: 'likely' },
    ]);
    expect(findings[0].evidence).toContain('sent LeaveGroup and then tried to commit');
  });

  test('heartbeats that the capture lacks are no session timeout', async () => {
    const capture = await without(
      await open('scenarios/frozen-member--sarama'),
      'api == Heartbeat and frame < 250',
    );
    expect(rulesOf(capture)).toEqual([]);
  });
});

/** `play` gets a function that records one exchange at a time in seconds. */
function scripted(play) {
  return recordedCapture((recorder) => {
    recorder.event({ type: 'open', connection: 1, time: 0, client: '127.0.0.1:1', broker: '127.0.0.1:9092' });
    play((seconds, api, version, asked, answer = {}) => {
      const head = { apiKey: layoutNamed(api, version, 'request').apiKey, version, correlationId: 1 };
      const frame = (from, bytes) => ({ ...newFrame(1, from, bytes, seconds * 1000), ...head });
      const requestId = recorder.frame(frame('client', request(api, version, { GroupId: 'jobs', ...asked })));
      recorder.frame({ ...frame('broker', response(api, version, answer)), requestId });
    });
  });
}

describe('scripted groups', () => {
  const joinAt = (say, seconds, generation, MemberId = '') => {
    const asked = {
      MemberId,
      ProtocolType: 'consumer',
      SessionTimeoutMs: 10_000,
      RebalanceTimeoutMs: 20_000,
    };
    say(seconds, 'JoinGroup', 3, asked, { GenerationId: generation, MemberId: 'm', Leader: 'm' });
    say(seconds, 'SyncGroup', 2, { GenerationId: generation, MemberId: 'm' });
  };
  const beat = (say, seconds, generation, ErrorCode = 0) =>
    say(seconds, 'Heartbeat', 2, { GenerationId: generation, MemberId: 'm' }, { ErrorCode });

  test('a session timeout falls to a resolved warning once the member has worked for a while', async () => {
    const until = (end) =>
      scripted((say) => {
        joinAt(say, 1, 1);
        beat(say, 15, 1, 25);
        joinAt(say, 15, 3);
        for (let second = 18; second < end; second += 3) beat(say, second, 3);
      });
    expect(findingsOf(await until(20))).toMatchObject([
      { rule: 'session-timed-out', severity: 'error', resolved: false },
    ]);
    expect(findingsOf(await until(60))).toMatchObject([
      { rule: 'session-timed-out', severity: 'warning', resolved: true },
    ]);
  });

  const inTransaction = (say, seconds, ProducerEpoch, ErrorCode = 0) => {
    const Topics = [{ Name: 'jobs', Partitions: [{ CommittedOffset: 7, ErrorCode }] }];
    say(
      seconds,
      'TxnOffsetCommit',
      3,
      { TransactionalId: 't', ProducerEpoch, MemberId: 'm', Topics },
      { Topics },
    );
  };

  test("a zombie that first hears of it from its transaction has one finding, its group's", async () => {
    const capture = await scripted((say) => {
      joinAt(say, 1, 1);
      inTransaction(say, 15, 0, 25);
    });
    expect(findingsOf(capture)).toMatchObject([{ rule: 'session-timed-out' }]);
    expect(capture.diagnoser.errors.series()).toMatchObject([{ kind: 'group', name: 'jobs' }]);
  });

  test.for([
    ['commits', { ProducerEpoch: 4, Committed: true }, 0, [7]],
    ['aborts', { ProducerEpoch: 4, Committed: false }, 0, []],
    ['is fenced', { ProducerEpoch: 4, Committed: true }, 90, []],
    ['is replaced by one that commits', { ProducerEpoch: 5, Committed: true }, 0, []],
  ])('the offsets of a transaction that %s', async ([, end, ErrorCode, offsets]) => {
    const capture = await scripted((say) => {
      joinAt(say, 1, 1);
      inTransaction(say, 2, 4);
      say(3, 'EndTxn', 3, { TransactionalId: 't', ...end }, { ErrorCode });
    });
    expect(timelineOf(capture).partitions.map(({ committed }) => committed.offset)).toEqual(offsets);
  });

  test('a member that hears of a rebalance and never rejoins exceeded its rebalance timeout', async () => {
    const capture = await scripted((say) => {
      joinAt(say, 1, 1);
      for (let second = 3; second < 24; second += 3) beat(say, second, 1, 27);
      beat(say, 24, 1, 25);
    });
    expect(findingsOf(capture)).toMatchObject([
      { rule: 'poll-interval-exceeded', title: 'Too slow to rejoin the group' },
    ]);
  });

  test.for([
    [0, ['rebalance-loop']],
    [27, []],
  ])('ten rejoins, each after a heartbeat with code %i, give %j', async ([code, rules]) => {
    const capture = await scripted((say) => {
      joinAt(say, 1, 1);
      for (let round = 1; round <= 10; round++) {
        beat(say, 3 * round, round, code);
        joinAt(say, 3 * round, round + 1, 'm');
      }
    });
    expect(rulesOf(capture)).toEqual(rules);
  });

  test('1,000 groups with 100,000 partitions are followed whole, and more commits add no state', async () => {
    const after = async (rounds) => {
      const capture = await scripted((say) => {
        for (let round = 1; round <= rounds; round++) {
          const Partitions = Array.from({ length: 100 }, (_, PartitionIndex) => ({
            PartitionIndex,
            CommittedOffset: 10 * round,
          }));
          for (let index = 0; index < 1000; index++)
            say(5 * round, 'OffsetCommit', 5, {
              GroupId: `group-${index}`,
              MemberId: 'm',
              Topics: [{ Name: `topic-${index}`, Partitions }],
            });
        }
      });
      expect(findingsOf(capture)).toEqual([]);
      const groups = capture.diagnoser.captureFacts.analyses.groups.subjects().map(({ state }) => state);
      const total = (size) => groups.reduce((sum, group) => sum + size(group), 0);
      expect(groups[0].committed.get('topic-0:99').offset).toBe(10 * rounds);
      return {
        groups: groups.length,
        partitions: total(({ committed }) => committed.size),
        members: total(({ members }) => members.length),
        timeline: total(({ marks, spans, rebalances }) => marks.length + spans.length + rebalances.length),
      };
    };
    const first = await after(1);
    expect(first).toMatchObject({ groups: 1000, partitions: 100_000, members: 1000 });
    expect(await after(2)).toEqual(first);
  }, 60_000);

  test('state is bounded', async () => {
    const capture = await scripted((say) => {
      for (let index = 0; index < MAX_GROUPS + 10; index++)
        say(1, 'Heartbeat', 2, { GroupId: `group-${index}`, MemberId: 'm' });
      for (let index = 0; index < MAX_GROUP_MARKS + 10; index++) {
        say(2, 'Heartbeat', 2, { MemberId: `m-${index}` });
        say(
          2,
          'OffsetCommit',
          5,
          { MemberId: `m-${index}` },
          { Topics: [{ Name: 't', Partitions: [{ ErrorCode: 22 }] }] },
        );
      }
      for (let index = 0; index < 1000; index++) say(3, 'OffsetCommit', 5, { MemberId: 'last' });
    });
    const subjects = capture.diagnoser.captureFacts.analyses.groups.subjects();
    const { members, marks, spans } = subjects.at(-1).state;
    expect([subjects.length, members.length, marks.length, spans.length]).toEqual([
      MAX_GROUPS,
      MAX_GROUP_MEMBERS,
      MAX_GROUP_MARKS,
      MAX_GROUP_MARKS,
    ]);
    const { commits } = members.at(-1);
    expect(commits.length).toBeLessThanOrEqual(MAX_MEMBER_COMMITS);
    expect(commits.reduce((sum, { count }) => sum + count, 0)).toBe(1000);
  });
});
