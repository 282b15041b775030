// Real clients that the window's specs and the screenshots send through the proxy.
import { expect } from '@playwright/test';
import { type ClientName, type Login, runClient } from '../lab/clients/clients.ts';
import { type Lab, uniqueName } from '../lab/lab.ts';
import { USERS } from '../lab/users.ts';

export const SCRAM: Login = { mechanism: 'SCRAM-SHA-512', ...USERS.alice };
export const WRONG_PASSWORD = 'not-the-password';

/** kafka-python 2.0.2, as billing-worker, writes records that KafkaJS, as orders-service, reads in a group. */
export async function produceAndConsume(lab: Lab, bootstrap: string): Promise<void> {
  const topic = await lab.createTopic('orders');
  const produced = await runClient('kafka-python-2.0.2', {
    bootstrap,
    clientId: 'billing-worker',
    login: SCRAM,
    action: { kind: 'produce', topic, count: 3 },
  });
  expect(produced).toMatchObject({ ok: true, produced: 3 });
  const { consumed } = await runClient('kafkajs', {
    bootstrap,
    clientId: 'orders-service',
    login: SCRAM,
    action: { kind: 'consume', topic, group: uniqueName('orders'), count: 3 },
  });
  expect(consumed).toHaveLength(3);
}

/** Logs in and asks for metadata. Returns whether that worked. */
export async function logIn(
  client: ClientName,
  bootstrap: string,
  clientId: string,
  login: Login,
): Promise<boolean> {
  const { ok } = await runClient(client, { bootstrap, clientId, login, action: { kind: 'metadata' } });
  return ok;
}

/** Tries a login that must fail, with little patience. */
export async function failToLogIn(
  client: ClientName,
  bootstrap: string,
  clientId: string,
  login: Login,
): Promise<void> {
  const action = { kind: 'metadata' } as const;
  expect((await runClient(client, { bootstrap, clientId, login, action, timeoutMs: 3000 })).ok).toBe(false);
}
