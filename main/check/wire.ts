// What the proxy saw of a check's connections. A check is judged by this, not by what KafkaJS says.
import { type Address, formatAddress, hostOf, isWildcard, portOf } from '../../shared/address.ts';
import { type Decoded, decodeFrame } from '../../shared/capture/decode.ts';
import type { ConnectionHistory } from '../../shared/diagnosis/history.ts';
import { asNumber, asStructs, asText, type Struct } from '../../shared/protocol/value.ts';
import type { Capture } from '../capture/capture.ts';

export interface AdvertisedBroker {
  nodeId: number;
  address: string;
  /** Kaftap's listener for it. Undefined past the limit on listeners. */
  listener: Address | undefined;
}

/** Whatever host clients are told of, the check reaches every listener where the proxy itself listens. */
export function listenerOf({ setup }: Capture, listen = setup?.listen ?? ''): Address {
  const host = hostOf(setup?.listen ?? '');
  return { host: isWildcard(host) ? 'localhost' : host, port: portOf(listen) };
}

/** The histories of the connections after number `since` that came from these ports, oldest first. */
export function historiesFrom(
  capture: Capture,
  since: number,
  ports: readonly number[],
): ConnectionHistory[] {
  const histories: ConnectionHistory[] = [];
  for (let connection = since + 1; histories.length < ports.length; connection++) {
    const [opened] = capture.openingOf(connection);
    if (opened?.type !== 'open') break;
    const history = ports.includes(portOf(opened.client)) && capture.history(connection);
    if (history) histories.push(history);
  }
  return histories;
}

/** The last response to this API on any of these connections. */
export function answerTo(
  capture: Capture,
  histories: readonly ConnectionHistory[],
  apiKey: number,
): Decoded | undefined {
  const frame = histories
    .flatMap(({ connection }) => [...capture.rowsOf(connection)])
    .filter((row) => capture.index.apiKey[row] === apiKey)
    .map((row) => capture.frameAt(row))
    .findLast((each) => each?.direction === 'response');
  return frame && decodeFrame(frame);
}

export function advertisedBrokers(capture: Capture, metadata: Struct): AdvertisedBroker[] {
  return asStructs(metadata.Brokers)
    .map((broker) => {
      const address = formatAddress({ host: asText(broker.Host) ?? '', port: asNumber(broker.Port) ?? 0 });
      const served = capture.brokers.findLast(
        ({ advertised }) => advertised.toLowerCase() === address.toLowerCase(),
      );
      return {
        nodeId: asNumber(broker.NodeId) ?? -1,
        address,
        listener: served && listenerOf(capture, served.listen),
      };
    })
    .sort((one, other) => one.nodeId - other.nodeId);
}
