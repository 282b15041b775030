import { ShortNames } from '../../shared/anonymize/short-names.ts';
import { API } from '../../shared/protocol/api-keys.ts';
import { stepOf } from '../../shared/sasl/mechanisms.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { pause } from './selection.ts';

const ROWS_PER_TURN = 4096;

export interface UnconfirmedUsers {
  names: ShortNames;
  /** The capture is an export, which has shortened some. */
  shortenedBefore: boolean;
}

/** The PLAIN and SCRAM user names that no broker in the whole capture accepted or sent a salt for. */
export async function findUnconfirmedUsers(capture: Capture, signal: AbortSignal): Promise<UnconfirmedUsers> {
  const { index } = capture;
  const presented = new Set<string>();
  const kept = new Set<string>();
  /** The names in the login that each connection has under way. */
  const pending = new Map<number, { user: string; actsAs: string }>();
  let shortenedBefore = false;
  for (let row = 0, rows = index.rows; row < rows; row++) {
    if (row % ROWS_PER_TURN === 0) await pause(signal);
    const connection = index.connection[row] ?? 0;
    const apiKey = index.apiKey[row];
    // After a gap, an answer may be to another login.
    if (apiKey === API.SaslHandshake || (pending.has(connection) && capture.eventAt(row)?.type === 'gap'))
      pending.delete(connection);
    if (apiKey !== API.SaslAuthenticate && !index.has(row, ROW.login)) continue;
    const { sasl, login, renamed } = capture.frameAt(row)?.notes ?? {};
    shortenedBefore ||= renamed === 'shortened';
    if (sasl?.user !== undefined) {
      const { user, authorizationId: actsAs = user } = sasl;
      pending.set(connection, { user, actsAs });
      if (renamed) kept.add(user).add(actsAs);
      else if (stepOf(sasl).names) presented.add(user).add(actsAs);
    }
    const names = pending.get(connection);
    if (names && sasl?.step === 'server-first') kept.add(names.user);
    if (names && login === 'accepted') kept.add(names.user).add(names.actsAs);
    if (login) pending.delete(connection);
  }
  return { names: new ShortNames(presented, kept), shortenedBefore };
}
