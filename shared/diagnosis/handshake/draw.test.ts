import { expect, test } from 'vitest';
import { newSecretIds } from '../../../main/capture/secret-ids.ts';
import { recordedCapture } from '../../../main/testing/captures.ts';
import { request, response } from '../../../main/testing/messages.ts';
import { Observer } from '../../observer/observer.ts';

test.each([
  ['MEMBER_ID_REQUIRED', 79, 'plain'],
  ['REBALANCE_IN_PROGRESS', 27, 'plain'],
  ['COORDINATOR_LOAD_IN_PROGRESS', 14, 'plain'],
  ['GROUP_AUTHORIZATION_FAILED', 30, 'failed'],
])(
  'a first JoinGroup answered with %s (%d), before the group forms, is drawn as %s',
  async (name, ErrorCode, tone) => {
    const capture = await recordedCapture((recorder) => {
      const ends = { client: '127.0.0.1:40000', broker: '127.0.0.1:9092', nodeId: 1 };
      recorder.event({ type: 'open', time: 0, connection: 1, ...ends });
      const observer = new Observer({ connection: 1, recorder, identify: newSecretIds() });
      observer.receive('client', request('JoinGroup', 5, { GroupId: 'billing' }), 1);
      observer.receive('broker', response('JoinGroup', 5, { ErrorCode }), 2);
      observer.receive('client', request('SyncGroup', 3, { GroupId: 'billing' }), 3);
      observer.receive('broker', response('SyncGroup', 3, {}), 4);
    });
    expect(capture.handshake(1).steps.find(({ detail }) => detail?.includes(name))).toMatchObject({ tone });
  },
);
