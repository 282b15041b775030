import { hostOf } from '../address.ts';

/** Each name that a broker goes by in a filter. `nodeId` is null on the bootstrap port. */
export function brokerNames({ nodeId, broker }: { nodeId: number | null; broker: string }): string[] {
  return [String(nodeId ?? 'bootstrap'), broker, hostOf(broker)];
}
