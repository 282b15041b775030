// Closes, dials and TLS steps as steps of a handshake.

import type { CloseEvent, TlsEvent } from '../../capture/events.ts';
import { describeEvent, type RowEvent } from '../../describe/events.ts';
import { API } from '../../protocol/api-keys.ts';
import { apiName } from '../../protocol/schemas.ts';
import { stepOf } from '../../sasl/mechanisms.ts';
import type { ConnectionHistory } from '../history.ts';
import type { StepText } from './frame-steps.ts';

const TLS_STEPS: Record<TlsEvent['step'], string> = {
  'client-hello': 'The client opens TLS, with the name that it wants and the versions that it knows.',
  'server-hello': 'The broker chooses the TLS version and the cipher.',
  certificate: 'A certificate chain, leaf first.',
  'certificate-request': 'The listener asks for a client certificate.',
  alert: 'An alert ends a TLS session, and says why.',
  encrypted: 'From here on Kaftap cannot read the bytes.',
  established:
    'The TLS handshake is done. Kaftap is at one end of this session, so it can read what passes inside.',
  failed: 'This TLS session failed.',
};

function explainTls({ step, leg, decrypted }: TlsEvent): string {
  if (step === 'established' && decrypted)
    return 'The TLS handshake between the client and the broker is done. Kaftap reads the traffic with a key log.';
  return step === 'established' && leg === 'direct'
    ? 'The TLS handshake between the client and the broker is done. Kaftap has no part in it, and reads the traffic inside the client.'
    : TLS_STEPS[step];
}

/** What was due when the connection closed, and from whom. */
function dueAtClose(history: ConnectionHistory): { from: 'client' | 'broker'; what: string } | undefined {
  const login = history.logins.at(-1);
  const token = login?.tokens.at(-1);
  const [request] = history.unanswered;
  if (request && request.apiKey !== API.SaslAuthenticate)
    return { from: 'broker', what: `the ${apiName(request.apiKey)} response` };
  if (history.tls.at(-1)?.step === 'client-hello') return { from: 'broker', what: 'a TLS ServerHello' };
  if (!login || login.accepted || login.error || login.reply?.code || login.stray) return undefined;
  const what = token ? stepOf(token.facts).next : `the first ${login.mechanism} token`;
  return what ? { from: token?.from === 'client' ? 'broker' : 'client', what } : undefined;
}

function closeStep(event: CloseEvent, history: ConnectionHistory, failed: boolean): StepText {
  const { title, facts } = describeEvent(event, undefined, history.opened);
  const due = history.gap ? undefined : dueAtClose(history);
  const mute = due?.from === event.by && event.by === 'broker';
  return {
    title: `${title} (${event.how === 'fin' ? 'FIN' : 'reset'})${mute ? ' without a reply' : ''}`,
    detail: event.reason ?? (due ? `expected: ${due.what}` : ''),
    explanation: due
      ? `The connection ended while ${due.what} was due from the ${due.from}.`
      : 'The connection ended with nothing left unanswered.',
    fields: [...facts, ...(due ? [{ name: 'Expected', value: due.what }] : [])],
    tone: failed && (due || event.by !== 'client') ? 'failed' : 'plain',
  };
}

/** `failed` says that the connection has an error finding. */
export function eventStep(event: RowEvent, history: ConnectionHistory, failed: boolean): StepText {
  if (event.type === 'close') return closeStep(event, history, failed);
  const text = describeEvent(event, undefined, history.opened);
  const unlessFailed = event.type === 'tls' && event.step === 'established' ? 'ok' : 'plain';
  const other =
    event.type === 'gap'
      ? 'Part of this connection is not in the capture.'
      : 'No TCP connection could be made.';
  return {
    title: text.title,
    detail: text.summary,
    explanation: event.type === 'tls' ? explainTls(event) : other,
    fields: text.facts,
    tone: text.failed ? 'failed' : unlessFailed,
  };
}
