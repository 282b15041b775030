import { hostOf } from '../../address.ts';
import { phrase } from '../../options/phrase.ts';
import { servicePrincipal } from '../../sasl/gssapi.ts';
import { settingOf } from '../client-settings.ts';
import { brokerOf, type ConnectionHistory } from '../history.ts';
import type { RuleFinding } from '../rule.ts';
import { frameIds, plain, quoted, sentences } from '../words.ts';
import type { CaptureFacts } from './capture-facts.ts';
import type { Refusal } from './refusal.ts';

export function noTicket(history: ConnectionHistory, captureFacts: CaptureFacts): RuleFinding | undefined {
  const login = history.logins.at(-1);
  if (login?.mechanism !== 'GSSAPI' || login.reply?.code !== 0 || login.tokens.length > 0) return undefined;
  if (history.close?.by !== 'client' || login.incomplete || captureFacts.wasSpare(history)) return undefined;
  return {
    rule: 'kerberos-no-ticket',
    certainty: 'likely',
    summary: 'The client chose Kerberos, but had no ticket to send.',
    evidence:
      'The broker accepted GSSAPI, and the client closed without a token. The cause lies between the client and its KDC, which the wire does not show.',
    fix: phrase`Check for a ticket with \`klist\`; that ${settingOf(history, 'kerberosService')} and the dialled host make a principal that the KDC knows, such as \`kafka/${plain(hostOf(brokerOf(history)))}\`; and, for librdkafka, that Cyrus SASL's GSSAPI plugin is installed.`,
    frames: frameIds(login.handshake, login.reply),
  };
}

export function ticketRejected(refusal: Refusal): RuleFinding | undefined {
  const { facts } = refusal.credential;
  if (facts.step !== 'ticket') return undefined;
  return {
    rule: 'kerberos-ticket-rejected',
    certainty: refusal.certainty,
    summary: `The broker rejected the Kerberos ticket for ${quoted(servicePrincipal(facts))}.`,
    evidence: sentences(refusal.how, 'A stale keytab, another service principal and clock skew look alike.'),
    fix: `Check with \`klist -kte\` that the broker's keytab has that principal${facts.keyVersion === undefined ? '' : ` at key version ${facts.keyVersion}`}, and that the clocks are within five minutes.`,
    frames: refusal.frames,
  };
}
