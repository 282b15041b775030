import { isMechanism, type Login } from '../../shared/client-config/login.ts';
import { useSelection } from '../capture/selection.ts';
import { leadingFinding } from '../findings/leading-finding.ts';
import { useDiagnosis } from '../findings/store.ts';
import { engine } from '../transport/connection.ts';

/** The mechanism and user of the connection picked in the sidebar, or else of the leading finding. */
export async function seenLogin(): Promise<Pick<Login, 'mechanism' | 'user'> | undefined> {
  const connection =
    useSelection.getState().scope.connection ??
    leadingFinding(useDiagnosis.getState().findings)?.connections[0];
  const handshake = connection === undefined ? null : await engine.handshake(connection);
  for (const { row, from } of handshake?.steps ?? []) {
    const detail = from === 'client' ? await engine.rowDetail(row) : null;
    if (detail?.kind !== 'frame' || !detail.sasl) continue;
    const { mechanism, user = '' } = detail.sasl;
    return isMechanism(mechanism) ? { mechanism, user } : undefined;
  }
  return undefined;
}
