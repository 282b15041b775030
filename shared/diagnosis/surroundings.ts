// Fits any rule's advice to where the client runs and what it talks to: Kafka Connect, a hosted service, a secured listener.
import { hostOf } from '../address.ts';
import { type HostedService, serviceAt } from '../hosted-services.ts';
import { phrases, settingsIn, toPhrase } from '../options/phrase.ts';
import { brokerOf, type ConnectionHistory } from './history.ts';
import type { RuleFinding } from './rule.ts';

/** The client ids that a Connect worker gives to its tasks' clients. */
const CONNECT_TASK = /^connector-(?:dlq-)?(consumer|producer|admin)(?:client)?-/;

const ON_BROKER_SETTINGS: Record<HostedService, string | undefined> = {
  'Amazon MSK': undefined,
  'Confluent Cloud':
    "On Confluent Cloud you can change most of a topic's settings, but the brokers' settings are Confluent's.",
  'Event Hubs':
    "Event Hubs lacks most of Kafka's broker and topic settings: its limits come with the namespace's tier.",
};

/** The command lines that a service does not answer. */
const UNANSWERED: Record<HostedService, RegExp | undefined> = {
  'Amazon MSK': undefined,
  'Confluent Cloud':
    /^kafka-configs\.sh .*--entity-type users|--topic __(consumer_offsets|transaction_state)$/,
  'Event Hubs': /^kafka-(configs|transactions)\.sh |--topic __(consumer_offsets|transaction_state)$/,
};

export function serviceOf(history: ConnectionHistory): HostedService | undefined {
  return serviceAt(hostOf(brokerOf(history)));
}

/** Kafka's tools need a file of settings wherever the client needed a login or TLS. */
function fittedCommand(command: string, history: ConnectionHistory): string | undefined {
  const service = serviceOf(history);
  if (service && UNANSWERED[service]?.test(command)) return undefined;
  const secured = history.logins.length > 0 || history.tls.some(({ leg }) => leg !== 'client');
  if (!secured) return command;
  return command.replace(
    /--bootstrap-server BROKER(?! --command-config)/g,
    '$& --command-config admin.properties',
  );
}

export function fitToSurroundings(found: RuleFinding, history: ConnectionHistory): RuleFinding {
  // A task's client inherits the worker's bootstrap address, and nothing else.
  const settings = settingsIn(toPhrase(found.fix)).filter(({ name }) => name !== 'bootstrap');
  const owners = new Set(settings.map(({ owner }) => owner));
  const task = owners.has('client') && CONNECT_TASK.exec(history.clientId ?? '')?.[1];
  const service = owners.has('broker') && serviceOf(history);
  const fix = phrases(
    task &&
      `This is a Kafka Connect task's client, which does not inherit the worker's own settings. Give each client setting again with the prefix \`${task}.\` in the worker's file, or \`${task}.override.\` in the connector's.`,
    found.fix,
    service && ON_BROKER_SETTINGS[service],
  );
  return { ...found, fix, ...(found.command && { command: fittedCommand(found.command, history) }) };
}
