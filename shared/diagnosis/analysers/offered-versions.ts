// The API versions that brokers offer, for explaining connections that never asked for them.
import { MAX_LISTENERS } from '../../limits.ts';
import { API } from '../../protocol/api-keys.ts';
import type { Analyser } from '../analyser.ts';
import type { ApiRanges } from '../history.ts';

export interface OfferedVersions {
  /** From the first successful ApiVersions response, before Kaftap narrowed them. */
  ranges?: ApiRanges;
}

/** Its subjects are named by `Listener.key`, so the brokers behind one proxy share one. */
export const offeredVersions: Analyser<OfferedVersions> = {
  apis: [API.ApiVersions],
  kind: 'broker',
  maxSubjects: MAX_LISTENERS,
  newState: () => ({}),
  join: (one) => one,
  readExchange(_exchange, context) {
    const { history, listener } = context;
    if (history.versions) context.stateOf(listener.key).ranges ??= history.versions.offered;
  },
};
