// Lets a filter, which is made for the rows of a capture, test a request that is still in the relay.
import type { FilterSource, Term } from '../filter/source.ts';

/** The fields that a rule's `when` may compare, as a `FilterSource` gives them. */
export interface RequestFacts {
  apiKey: number;
  version: number;
  client: string;
  user: string | undefined;
  broker: readonly string[];
  topics: readonly string[];
  groups: readonly string[];
}

function refused(): never {
  throw new Error('A fault rule has asked for a field that its parser refuses');
}

export function requestTest(when: Term): (request: RequestFacts) => boolean {
  let current: RequestFacts;
  const source: FilterSource = {
    apiKey: () => current.apiKey,
    version: () => current.version,
    client: () => current.client,
    user: () => current.user,
    broker: () => current.broker,
    topics: () => current.topics,
    groups: () => current.groups,
    frameId: refused,
    time: refused,
    direction: refused,
    connection: refused,
    labels: refused,
    size: refused,
    latency: refused,
    hasError: refused,
    failed: refused,
    errorCodes: refused,
    correlationId: refused,
    body: refused,
    summary: refused,
  };
  const test = when.bind(source);
  return (request) => {
    current = request;
    return test(0);
  };
}
