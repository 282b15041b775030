// Follows writes, and the brokers that serve them, in one state for each cluster. Each kind of problem has a
// module beside this one. They share one analyser so that an ordinary Produce or Fetch costs one look-up and no decoding.
import { MAX_LISTENERS, MAX_OPEN_HISTORIES } from '../../limits.ts';
import { API, isLoginApi } from '../../protocol/api-keys.ts';
import { listApis } from '../../protocol/schemas.ts';
import type { Analyser, AnalyserContext } from '../analyser.ts';
import type { ConnectionHistory } from '../history.ts';
import type { Lookups } from '../update-history.ts';
import { BrokerPace } from './broker-pace.ts';
import { Connection } from './connection.ts';
import { DroppedConnections } from './dropped-connections.ts';
import { remember } from './episodes.ts';
import { FencedProducers } from './fenced-producers.ts';
import { RefusedWrites } from './refused-writes.ts';
import { Routing } from './routing.ts';
import { UnconfirmedWrites } from './unconfirmed-writes.ts';
import { WastefulWrites } from './wasteful-writes.ts';

const SWEEP_MS = 5000;

export class ClusterWrites {
  readonly connections = new Map<number, Connection>();
  readonly refused = new RefusedWrites();
  readonly fenced = new FencedProducers();
  readonly unconfirmed = new UnconfirmedWrites();
  readonly wasteful = new WastefulWrites();
  readonly pace = new BrokerPace();
  readonly routing = new Routing();
  readonly dropped = new DroppedConnections();

  connectionOf(context: AnalyserContext<ClusterWrites, Connection>): Connection {
    context.cached ??= this.findOrAddConnection(context.history, context.lookups);
    return context.cached;
  }

  private findOrAddConnection(history: ConnectionHistory, lookups: Lookups): Connection {
    const known = this.connections.get(history.connection);
    if (known) return known;
    const connection = new Connection(history, lookups);
    if (!history.close) remember(this.connections, history.connection, connection, MAX_OPEN_HISTORIES);
    this.routing.learnConnection(history);
    return connection;
  }
}

/** Whether it is time to see which of this client's problems with this API have stopped. */
function isSweepDue({ nextSweep }: Connection, apiKey: number, time: number): boolean {
  if (time < (nextSweep[apiKey] ?? 0)) return false;
  nextSweep[apiKey] = time + SWEEP_MS;
  return true;
}

export const producers: Analyser<ClusterWrites, Connection> = {
  // Any response shows when the broker was free for the next request.
  apis: listApis().flatMap(({ key }) => (isLoginApi(key) ? [] : key)),
  // A connection's close reaches only a state that it has used, and some clients open with one of these.
  requestApis: [API.Produce, API.Fetch],
  kind: 'broker',
  maxSubjects: MAX_LISTENERS,
  newState: () => new ClusterWrites(),

  join(one, other) {
    for (const [id, connection] of other.connections) one.connections.set(id, connection);
    one.refused.take(other.refused);
    one.fenced.take(other.fenced);
    one.unconfirmed.take(other.unconfirmed);
    one.wasteful.take(other.wasteful);
    one.pace.take(other.pace);
    one.routing.take(other.routing);
    one.dropped.take(other.dropped);
    return one;
  },

  readRequest(request, context) {
    const state = context.stateOf('');
    if (request.frame.apiKey !== API.Produce) return;
    const connection = state.connectionOf(context);
    state.unconfirmed.readProduce(request, connection);
    state.wasteful.readProduce(request, connection);
    const { time } = request.frame;
    if (time < connection.nextWriteSweep) return;
    connection.nextWriteSweep = time + SWEEP_MS;
    state.unconfirmed.endQuiet(context.history, time);
    state.wasteful.endQuiet(context.history, time);
  },

  readExchange(exchange, context) {
    const { history, lookups } = context;
    const { apiKey, requestId, time } = exchange.response.frame;
    const state = context.stateOf('');
    const connection = state.connectionOf(context);
    if (requestId > connection.unacknowledged) connection.unacknowledged = 0;
    if (exchange.hasError && apiKey === API.Produce) connection.wasRefused = true;
    if (apiKey === API.Produce) state.unconfirmed.readAcknowledgement(exchange.response, connection);
    state.pace.read(exchange, connection);
    state.refused.read(exchange, history, lookups);
    state.fenced.read(exchange, history, lookups);
    state.routing.read(exchange, connection);
    if (!isSweepDue(connection, apiKey, time)) return;
    state.pace.endQuiet(history, time, apiKey);
    state.dropped.readResponse(history, apiKey, time);
  },

  readEvent(state, event, history) {
    const connection = state.connections.get(history.connection);
    state.connections.delete(history.connection);
    if (event.type === 'gap') {
      state.routing.readGap();
      state.dropped.readGap();
      return;
    }
    state.dropped.readClose(history);
    if (!connection) return;
    state.unconfirmed.readClose(event, connection);
    state.wasteful.readClose(event, connection);
  },

  findings: ({ refused, fenced, unconfirmed, wasteful, pace, routing, dropped }) =>
    [routing, dropped, refused, fenced, unconfirmed, pace, wasteful].flatMap((part) => part.findings()),
};
