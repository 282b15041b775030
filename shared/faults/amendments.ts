// Responses that Kaftap makes from the broker's own, which holds something that it could not know.
import { asList, asNumber, asText, type Struct } from '../protocol/value.ts';

/** Gives the body that the client gets, from the body of the broker's response. */
export type Amendment = (body: Struct) => Struct;

/** A request that the broker gets in place of the client's, and what becomes of its response. */
export interface Inquiry {
  request: Struct;
  amend: Amendment;
}

/** A Metadata response lists the brokers even when its topics fail, so the broker is asked for those alone. */
export function inquireBrokers(errors: Struct): Inquiry {
  return { request: { Topics: [] }, amend: (body) => ({ ...body, Topics: errors.Topics }) };
}

/** A refused handshake lists the listener's other mechanisms. A broker names them when it is asked for none. */
export function inquireMechanisms(errors: Struct, wanted: string | undefined): Inquiry {
  return {
    request: { Mechanism: '' },
    amend(body) {
      const others = asList(body.Mechanisms).filter((name) => asText(name) !== wanted);
      // No SASL listener is without one, and GSSAPI is Kafka's default.
      const standIn = wanted === 'GSSAPI' ? 'PLAIN' : 'GSSAPI';
      return { ...errors, Mechanisms: others.length > 0 ? others : [standIn] };
    },
  };
}

/** As Kafka's `getThrottledResponse`: no partitions, and a session only if the request was already part of one. */
export function throttledFetch(request: Struct, ms: number): Amendment {
  const incremental = (asNumber(request.SessionEpoch) ?? 0) > 0;
  return ({ ThrottleTimeMs, ErrorCode, SessionId }) => ({
    ThrottleTimeMs: Math.max(asNumber(ThrottleTimeMs) ?? 0, ms),
    ErrorCode,
    SessionId: incremental ? SessionId : 0,
  });
}
