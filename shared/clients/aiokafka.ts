import { API } from '../protocol/api-keys.ts';
import type { ClientFamily } from './family.ts';
import { KAFKA_PYTHON_SETTINGS } from './kafka-python.ts';

export const AIOKAFKA: ClientFamily = {
  ...KAFKA_PYTHON_SETTINGS,
  label: 'aiokafka',
  knownAs: /^aiokafka/,
  publicClientId: /^aiokafka(-producer)?-[\d.]+$/,
  clientIdMark: /^aiokafka/,
  name: 'aiokafka',
  trust: '`cafile` of `ssl_context`',
  certificate: '`certfile` and `keyfile` of `ssl_context`',
  tlsVersions: '`ssl_context`',
  maxBatchSize: '`max_request_size` and `max_batch_size`',
  noAutoCreate: '`auto.create.topics.enable=false` on the brokers, as aiokafka has no setting for it',
  group: {
    ...KAFKA_PYTHON_SETTINGS.group,
    rebalanceTimeout: '`rebalance_timeout_ms`',
    whySilent:
      'aiokafka sends heartbeats from the event loop: move blocking calls off it, as with `asyncio.to_thread`.',
  },
  onClose: 'Unable to bootstrap',
  // kafka-go opens with ApiVersions v0 too, but has no Metadata v5.
  opensLike: ([first, second]) =>
    first?.apiKey === API.ApiVersions &&
    first.version === 0 &&
    second?.apiKey === API.Metadata &&
    second.version === 5,
  versionInClientId: /^aiokafka-(\d+\.[\d.]+)$/,
};
