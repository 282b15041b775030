import { describeProcess } from '../../describe/process.ts';
import { printable } from '../../format.ts';
import { identifySoftware } from '../clients.ts';
import type { ClientGroup, ConnectionItem } from '../connections.ts';
import { describeConnection, verdictOf } from '../connections.ts';
import { brokerOf, clientName } from '../history.ts';
import type { Diagnoser } from './diagnoser.ts';
import type { Outcome } from './outcomes.ts';
import { mostRelevant } from './similar-findings.ts';

const MAX_CLIENTS = 100;
const MAX_CONNECTIONS_PER_CLIENT = 30;

function itemOf(
  { history, findings, count, ids, latest }: Outcome,
  { captureFacts }: Diagnoser,
): ConnectionItem {
  const nodeId = history.opened?.nodeId ?? null;
  const address = printable(brokerOf(history));
  const role = nodeId === null ? 'bootstrap' : `broker ${nodeId}`;
  return {
    id: history.connection,
    // Only a proxy knows which address was the bootstrap.
    broker: captureFacts.proxyOf(history) ? role : address,
    address,
    process: describeProcess(history.opened?.process),
    summary: describeConnection(history),
    verdict: verdictOf(history, findings),
    open: !history.close,
    alike: count - 1,
    alikeIds: [...new Set([...ids, latest])].slice(1),
  };
}

/** Clients with their newest connections, oldest first. Where there are too many, each fault keeps some. */
export function listClients(diagnoser: Diagnoser, since = 0): { groups: ClientGroup[]; more: number } {
  const byClient = new Map<string, Outcome[]>();
  const all = diagnoser.outcomes(since);
  const own = all.filter(({ clientNames }) => !clientNames);
  for (const entry of own) {
    const name = clientName(entry.history);
    if (!byClient.has(name)) byClient.set(name, []);
    byClient.get(name)?.push(entry);
  }
  const chosen = new Set(
    [...new Set(mostRelevant(own).map(({ history }) => clientName(history)))].slice(0, MAX_CLIENTS),
  );
  const groups = [...byClient]
    .filter(([name]) => chosen.has(name))
    .map(([name, outcomes]): ClientGroup => {
      const listed = outcomes.slice(-MAX_CONNECTIONS_PER_CLIENT);
      const software = listed.flatMap(({ history }) => identifySoftware(history) ?? []);
      const sure = software.filter(({ guessed }) => !guessed);
      const labels = new Set((sure.length > 0 ? sure : software).map(({ label }) => label));
      const connections = listed.map((outcome) => itemOf(outcome, diagnoser));
      return {
        key: name,
        name,
        software: [...labels].join(', ') || null,
        connections,
        more: outcomes.slice(0, -MAX_CONNECTIONS_PER_CLIENT).reduce((sum, { count }) => sum + count, 0),
      };
    });
  const names = new Set([...byClient.keys(), ...all.flatMap(({ clientNames }) => [...(clientNames ?? [])])]);
  return { groups, more: names.size - groups.length };
}
