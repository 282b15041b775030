export type Phase =
  /** Nothing but ApiVersions has been answered yet. */
  | 'opening'
  | 'handshake'
  | 'client-turn'
  | 'broker-turn'
  /** OAUTHBEARER was refused without an error code: the client may acknowledge, retry or miss it. */
  | 'challenged'
  /** The tokens are over, and only the next response will show whether they were accepted. */
  | 'unconfirmed'
  | 'refused'
  | 'established';

export type Trigger =
  | 'handshake-sent'
  | 'handshake-accepted'
  | 'client-token'
  | 'broker-token'
  | 'challenged'
  | 'accepted'
  | 'refused'
  | 'unconfirmed'
  /** An ordinary request, in a mechanism whose steps we know or do not know. */
  | 'request'
  | 'request-after-unknown-tokens'
  /** An ordinary response. */
  | 'answered'
  /** A packet capture lacks some bytes. */
  | 'lost';

const ENDINGS = {
  accepted: 'established',
  refused: 'refused',
  unconfirmed: 'unconfirmed',
  lost: 'opening',
} as const;

/** A trigger that a phase does not list leaves it as it is. A handshake may start a login at any time (KIP-368). */
const TRANSITIONS: Record<Phase, Partial<Record<Trigger, Phase>>> = {
  opening: { 'client-token': 'broker-turn', answered: 'established' },
  handshake: { 'handshake-accepted': 'client-turn', refused: 'refused', lost: 'opening' },
  'client-turn': {
    ...ENDINGS,
    'client-token': 'broker-turn',
    request: 'refused',
    'request-after-unknown-tokens': 'unconfirmed',
  },
  'broker-turn': {
    ...ENDINGS,
    'broker-token': 'client-turn',
    challenged: 'challenged',
    'request-after-unknown-tokens': 'unconfirmed',
  },
  challenged: { 'client-token': 'broker-turn', request: 'refused', lost: 'opening' },
  unconfirmed: { answered: 'established', refused: 'refused' },
  refused: { answered: 'established' },
  established: {},
};

export function nextPhase(phase: Phase, trigger: Trigger): Phase {
  return trigger === 'handshake-sent' ? 'handshake' : (TRANSITIONS[phase][trigger] ?? phase);
}
