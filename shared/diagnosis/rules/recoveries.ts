// Tells whether a client that failed to connect or log in got through on a later connection.
import { hostOf } from '../../address.ts';
import { MAX_CLIENT_IDS } from '../../limits.ts';
import { brokerOf, type ConnectionHistory, gotThrough, userOf } from '../history.ts';

/** A connection that got through, and its `Clusters.pathOf`. */
interface Success {
  connection: number;
  path: string;
}

/** What the rest of the capture shows of a connection. */
export interface Circumstances {
  path: string;
  /** It came to the bootstrap address of a proxy whose target the user can change. */
  viaTarget: boolean;
}

const ANY_TARGET = 'target';
const ANY_CLIENT = 'any';

/** The client's process or, where no hook tells, its host. */
export function originOf({ opened }: ConnectionHistory): string {
  return opened?.process?.name ?? (opened ? hostOf(opened.client) : '');
}

/** The keys by which a connection's client is known, from the least exact to the most. */
function namesOf(history: ConnectionHistory): { origin: string; client: string; login: string } {
  const origin = originOf(history);
  const client = `${origin}\n${history.clientId ?? ''}`;
  return { origin, client, login: `${client}\n${userOf(history) ?? ''}` };
}

/** Whether Kaftap's own dial or TLS handshake failed, in which the client has no part. */
function failedInKaftap({ dialFailures, tls }: ConnectionHistory, { path }: Circumstances): boolean {
  return (
    path !== 'direct' &&
    (dialFailures.length > 0 || tls.some(({ leg, step }) => leg === 'broker' && step !== 'established'))
  );
}

export class Recoveries {
  /** The latest success, by broker and name. For an origin, that is the first success of its newest client. */
  private readonly successes = new Map<string, Success>();

  learn(history: ConnectionHistory, { path, viaTarget }: Circumstances): void {
    const { connection } = history;
    const { origin, client, login } = namesOf(history);
    for (const broker of viaTarget ? [brokerOf(history), ANY_TARGET] : [brokerOf(history)]) {
      const isNew = !this.successes.has(`${broker}\n${client}`);
      for (const name of [ANY_CLIENT, client, login, ...(isNew ? [origin] : [])]) {
        const key = `${broker}\n${name}`;
        const known = this.successes.get(key);
        if (known ? known.connection < connection : this.successes.size < MAX_CLIENT_IDS)
          this.successes.set(key, { connection, path });
      }
    }
  }

  /**
   * The latest connection after `latest` on which the client of `failed` got through to the same broker, or to
   * a target that took its place. `hasTwin` says that its client id was at work elsewhere as it failed.
   */
  after(
    failed: ConnectionHistory,
    latest: number,
    circumstances: Circumstances,
    hasTwin: boolean,
  ): number | undefined {
    if (gotThrough(failed)) return undefined;
    const { origin, client, login } = namesOf(failed);
    // A client that fails at TLS never says who it is. Those that already worked from its origin are not it.
    const unnamed = failedInKaftap(failed, circumstances) ? ANY_CLIENT : origin;
    // A twin is told apart by its user, which does not matter to a broker that could not be reached.
    const byUser = hasTwin && failed.dialFailures.length === 0 && !failedInKaftap(failed, circumstances);
    const name = failed.clientId === undefined ? unnamed : byUser ? login : client;
    const here = this.successes.get(`${brokerOf(failed)}\n${name}`);
    const moved = circumstances.viaTarget ? this.successes.get(`${ANY_TARGET}\n${name}`) : undefined;
    return [here, moved?.path === circumstances.path ? undefined : moved].find(
      (success) => success && success.connection > latest,
    )?.connection;
  }
}
