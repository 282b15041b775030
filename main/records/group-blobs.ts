import { decodeFrame } from '../../shared/capture/decode.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import type { Struct, Value } from '../../shared/protocol/value.ts';
import { findGroupBlobs, type GroupBlob } from '../../shared/records/group-blobs.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';

function bodyAt(capture: Capture, row: number): Struct {
  const frame = capture.frameAt(row);
  return frame ? decodeFrame(frame).body : {};
}

/** SyncGroup before v5 has no protocol type, but its member has just joined on the same connection. */
function joinedAs(capture: Capture, request: number, group: Value | undefined): Value | undefined {
  const { index, connections } = capture;
  const connection = index.connection[request] ?? 0;
  const firstRow = connections.get(connection)?.firstRow ?? 0;
  for (let row = request - 1; row >= firstRow; row--) {
    if (index.apiKey[row] !== API.JoinGroup || index.connection[row] !== connection) continue;
    const body = index.has(row, ROW.response) ? {} : bodyAt(capture, row);
    if (body.GroupId === group) return body.ProtocolType;
  }
  return undefined;
}

export function groupBlobsAt(capture: Capture, row: number): GroupBlob[] {
  const { index } = capture;
  const apiKey = index.apiKey[row];
  if (apiKey !== API.JoinGroup && apiKey !== API.SyncGroup && apiKey !== API.DescribeGroups) return [];
  const request = index.has(row, ROW.response) ? (index.partner[row] ?? -1) : row;
  const { GroupId, MemberId, ProtocolType } = bodyAt(capture, request);
  return findGroupBlobs(apiKey, bodyAt(capture, row), {
    GroupId,
    MemberId,
    ProtocolType: ProtocolType ?? (GroupId === undefined ? undefined : joinedAs(capture, request, GroupId)),
  });
}
