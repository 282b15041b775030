import { newFrame, type Side } from '../../shared/capture/frame.ts';
import type { Recorder } from '../../shared/capture/recorder.ts';
import type { Struct } from '../../shared/protocol/value.ts';
import { layoutNamed, request, response } from './messages.ts';

/** Records a request and its response. `clientId` has four letters, as it is written over the usual one. */
export function exchange(
  recorder: Recorder,
  connection: number,
  time: number,
  api: string,
  version: number,
  asked: Struct,
  answered: Struct,
  clientId = 'test',
): void {
  const { apiKey } = layoutNamed(api, version, 'request');
  const frame = (from: Side, bytes: Buffer) => ({
    ...newFrame(connection, from, bytes, time),
    apiKey,
    version,
  });
  const bytes = request(api, version, asked);
  bytes.write(clientId, bytes.indexOf('test'));
  const requestId = recorder.frame(frame('client', bytes));
  recorder.frame({ ...frame('broker', response(api, version, answered)), requestId });
}
