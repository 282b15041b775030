// Captures that hold several proxies and clusters, and an analyser at work on them.
import { describe, expect, test, vi } from 'vitest';
import { newSecretIds } from '../../../main/capture/secret-ids.ts';
import { findingsOf, recordedCapture } from '../../../main/testing/captures.ts';
import { request, response } from '../../../main/testing/messages.ts';
import { Observer } from '../../observer/observer.ts';
import { listClients } from './client-list.ts';

// Counts each group's heartbeats, and reports a group that has been silent for a minute.
vi.mock('../analysers/all.ts', async (original) => {
  const { startAnalysers } = await original();
  const { Analysis } = await import('../analyser.ts');
  const heartbeats = {
    apis: [12],
    kind: 'group',
    maxSubjects: 3,
    newState: () => ({ beats: 0, events: [] }),
    join: (one, other) => ({ ...one, beats: one.beats + other.beats }),
    readExchange(exchange, context) {
      const { history } = context;
      const state = context.stateOf(exchange.request().decoded.body.GroupId);
      Object.assign(state, { beats: state.beats + 1, history, time: exchange.response.frame.time });
    },
    readEvent: (state, { type }) => state.events.push(type),
    isWaiting: ({ events }) => events.length === 0,
    findings: ({ history, time, events }, _, now) =>
      events.length === 0 && now - time > 60_000
        ? [
            {
              rule: 'no-response',
              certainty: 'likely',
              summary: 'Silent.',
              evidence: 'No heartbeat.',
              fix: 'Restart it.',
              frames: [],
              histories: [history],
            },
          ]
        : [],
  };
  return {
    startAnalysers: (clusters) => ({
      ...startAnalysers(clusters),
      groups: new Analysis(heartbeats, clusters),
    }),
  };
});

const START = Date.UTC(2026, 0, 5, 10);
const process = { pid: 1, name: 'app', runtime: 'python', version: '3.12' };
const start = (proxy, options = {}) => ({
  type: 'start',
  proxy,
  listen: 'localhost:19092',
  targets: ['a:9092'],
  options: { target: 'a:9092', ...options },
});
const exchange = (api, version, asked, answered) => [
  ['client', request(api, version, asked)],
  ['broker', response(api, version, answered)],
];
const metadata = (ClusterId, ...hosts) =>
  exchange(
    'Metadata',
    ClusterId ? 4 : 1,
    {},
    {
      ClusterId,
      Brokers: hosts.map((Host, NodeId) => ({ NodeId, Host, Port: 9092 })),
    },
  );
const plainLogin = (ErrorCode) => [
  ...exchange('SaslHandshake', 1, { Mechanism: 'PLAIN' }, { Mechanisms: ['PLAIN'] }),
  ...exchange('SaslAuthenticate', 1, { AuthBytes: Buffer.from('\0orders\0correct-horse') }, { ErrorCode }),
];
const heartbeat = (GroupId) => exchange('Heartbeat', 1, { GroupId }, {});

/** Each connection is a hooked one unless it names a proxy. A step is a frame, a close or an event. */
function captureOf(events, ...connections) {
  return recordedCapture((recorder) => {
    const identify = newSecretIds();
    let time = START;
    for (const event of events) recorder.event({ ...event, time });
    for (const [at, { host, steps, ...open }] of connections.entries()) {
      const about = { connection: at + 1, broker: `${host}:9092` };
      recorder.event({ type: 'open', time, ...about, client: '127.0.0.1:1', nodeId: null, process, ...open });
      const observer = new Observer({ connection: at + 1, recorder, identify });
      for (const [from, what] of steps) {
        time += 5;
        if (from === 'event') recorder.event({ time, ...about, ...what });
        else if (what === 'fin') observer.close(from, what, time);
        else observer.receive(from, what, time);
      }
    }
  });
}

describe('proxies', () => {
  test('a finding speaks of Kaftap only for a connection that went through it', async () => {
    const steps = [
      ['event', { type: 'dial-failed', dialled: 'x:9092', code: 'ECONNREFUSED', message: 'refused' }],
      ['event', { type: 'close', by: 'client', how: 'fin' }],
    ];
    const capture = await captureOf([start(1)], { host: 'a', proxy: 1, steps }, { host: 'b', steps });
    const [proxied, hooked] = findingsOf(capture);
    expect(proxied.evidence).toMatch(/^Kaftap's dial/);
    expect(hooked.evidence).toMatch(/^The client's dial/);
    const [{ connections }] = listClients(capture.diagnoser).groups;
    expect(connections.map(({ broker }) => broker)).toEqual(['bootstrap', 'b:9092']);
  });

  test('each has its own options and caps', async () => {
    const capture = await captureOf(
      [start(undefined), start(1, { tls: true }), { type: 'caps', proxy: 1, caps: ['Fetch=4..4'] }],
      { host: 'a', process: undefined, steps: [] },
      { host: 'a', proxy: 1, steps: [] },
      { host: 'a', steps: [] },
    );
    expect([1, 2, 3].map((connection) => capture.proxyOf(connection)?.options)).toEqual([
      { target: 'a:9092' },
      { target: 'a:9092', tls: true, caps: ['Fetch=4..4'] },
      undefined,
    ]);
    expect(capture.setup).toBe(capture.proxyOf(1));
  });
});

describe('clusters', () => {
  test.each([
    ['one proxy', { proxy: 1, steps: [] }, { host: 'b', proxy: 1 }, true],
    ['two proxies', { proxy: 1, steps: metadata('A', 'a') }, { host: 'a', proxy: 2 }, false],
    ['a broker that Metadata lists', { steps: metadata('A', 'a', 'b') }, { host: 'b' }, true],
    ['a list without a cluster id', { steps: metadata(undefined, 'b') }, { host: 'b' }, true],
    ['a broker that it does not list', { steps: metadata('A', 'a') }, { host: 'b' }, false],
  ])('a secret is compared within a cluster only: %s', async (_, first, second, compared) => {
    const capture = await captureOf(
      [start(1), start(2)],
      { host: 'a', ...first, steps: [...plainLogin(0), ...first.steps] },
      { ...second, steps: [...plainLogin(58), ['broker', 'fin']] },
    );
    const [{ rule, evidence }] = findingsOf(capture);
    expect(rule).toBe('plain-rejected');
    expect(/connection 1/.test(evidence)).toBe(compared);
  });

  test.each([
    ['b', ['version-unsupported']],
    ['c', ['sasl-required']],
  ])(
    'the versions that a cluster offers explain a close on its own brokers only: %s',
    async (host, rules) => {
      const ApiKeys = [{ ApiKey: 3, MinVersion: 4, MaxVersion: 12 }];
      const capture = await captureOf(
        [],
        { host: 'a', steps: [...exchange('ApiVersions', 0, {}, { ApiKeys }), ...metadata('A', 'a', 'b')] },
        {
          host,
          steps: [
            ['client', request('Metadata', 1, {})],
            ['broker', 'fin'],
          ],
        },
      );
      expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(rules);
    },
  );

  test('a listener that needs no login says nothing of another in its cluster', async () => {
    const capture = await captureOf(
      [],
      { host: 'a', steps: metadata('A', 'a', 'b') },
      {
        host: 'b',
        steps: [
          ['client', request('Metadata', 4, {})],
          ['broker', 'fin'],
        ],
      },
    );
    expect(findingsOf(capture).map(({ rule }) => rule)).toEqual(['sasl-required']);
  });
});

describe('an analyser', () => {
  const groupsOf = ({ diagnoser }) =>
    diagnoser.captureFacts.analyses.groups
      .subjects()
      .map(({ cluster, name, state }) => [cluster.id, name, state.beats]);

  test('keeps a state for each cluster, and joins those that turn out to be one', async () => {
    const capture = await captureOf(
      [start(1)],
      { host: 'a', steps: [...heartbeat('billing'), ...metadata('A', 'kafka')] },
      { host: 'b', proxy: 1, steps: [...heartbeat('billing'), ...metadata('A', 'kafka')] },
      { host: 'kafka', steps: [...metadata('B', 'kafka'), ...heartbeat('billing')] },
    );
    expect(groupsOf(capture)).toEqual([
      ['A', 'billing', 2],
      ['B', 'billing', 1],
    ]);
  });

  test('drops the subject that has been quiet longest', async () => {
    const capture = await captureOf([], { host: 'a', steps: [...'abcad'].flatMap(heartbeat) });
    expect(groupsOf(capture).map(([, name]) => name)).toEqual(['a', 'c', 'd']);
  });

  test('gets gaps, closes and time, and its findings have a subject and fail their connection', async () => {
    const capture = await captureOf(
      [],
      { host: 'a', steps: heartbeat('billing') },
      { host: 'b', steps: heartbeat('billing') },
      {
        host: 'a',
        steps: [...heartbeat('audit'), ['event', { type: 'gap', reason: 'lost' }], ['client', 'fin']],
      },
    );
    const { diagnoser } = capture;
    const audit = diagnoser.captureFacts.analyses.groups.subjects().find(({ name }) => name === 'audit');
    expect(audit.state.events).toEqual(['gap', 'close']);
    expect(findingsOf(capture)).toEqual([]);
    expect(diagnoser.advanceTo(START + 120_000)).toBe(true);
    const subject = { kind: 'group', name: 'billing' };
    expect(findingsOf(capture)).toMatchObject([
      { subject, connections: [1], connectionCount: 1 },
      { subject, connections: [2], connectionCount: 1 },
    ]);
    expect([1, 3].map((connection) => capture.handshake(connection).verdict)).toEqual(['failed', 'ok']);
  });
});
