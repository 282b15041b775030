import type { CaptureEvent, Certificate, CloseEvent, EventOf, TlsEvent } from '../capture/events.ts';
import { printable } from '../format.ts';
import { ALERT, describeAlert } from '../tls/alerts.ts';
import type { EventDetail } from './frame-detail.ts';
import { describeProcess } from './process.ts';

/** The events that are listed as rows, between the frames. */
export type RowEvent = EventOf<'close' | 'dial-failed' | 'tls' | 'gap'>;

export function isRowEvent(event: CaptureEvent): event is RowEvent {
  return (
    event.type === 'close' || event.type === 'dial-failed' || event.type === 'tls' || event.type === 'gap'
  );
}

/** `unanswered` says that a request was still waiting for its reply. */
export function isFailure(event: CaptureEvent, unanswered: boolean): boolean {
  if (event.type === 'close') return event.by === 'broker' && unanswered;
  if (event.type !== 'tls') return event.type === 'dial-failed';
  return event.step === 'failed' || (event.step === 'alert' && event.alert !== ALERT.close_notify);
}

export type EventText = Pick<EventDetail, 'from' | 'title' | 'summary' | 'failed' | 'facts'>;
type Fact = [string, string | number | false | undefined];
type Draft = Omit<EventText, 'facts' | 'failed'> & { facts: Fact[] };

const PARTIES = { client: 'Client', broker: 'Broker', kaftap: 'Kaftap' } as const;
const LEGS = {
  client: 'between the client and Kaftap',
  broker: 'between Kaftap and the broker',
  relayed: 'between the client and the broker, seen on the wire',
  direct: 'between the client and the broker, seen inside the client',
} as const;
const TLS_TITLES: Record<TlsEvent['step'], string> = {
  'client-hello': 'TLS ClientHello',
  'server-hello': 'TLS ServerHello',
  certificate: 'TLS certificate',
  'certificate-request': 'TLS certificate request',
  alert: 'TLS alert',
  encrypted: 'TLS data',
  established: 'TLS established',
  failed: 'TLS failed',
};

function describeClose({ by, how, reason }: CloseEvent, unanswered: string | undefined): Draft {
  const manner = how === 'reset' ? 'reset' : 'FIN';
  const waiting =
    unanswered && (by === 'broker' ? `no reply to ${unanswered}` : `${unanswered} still unanswered`);
  return {
    from: by,
    title: `${PARTIES[by]} closed`,
    summary: [reason ?? manner, waiting].filter(Boolean).join(', '),
    facts: [
      ['Closed by', PARTIES[by]],
      ['How', manner],
      ['Why', reason],
      ['Left unanswered', unanswered],
    ],
  };
}

/** The names come last: there may be dozens, and a long text is cut at its end. */
export function certificateText({ subject, issuer, names, notBefore, notAfter }: Certificate): string {
  const validFor = names.length > 0 ? `; for ${names.join(', ')}` : '';
  return `${subject}; issued by ${issuer}; valid ${notBefore.slice(0, 10)} to ${notAfter.slice(0, 10)}${validFor}`;
}

function describeTls(event: TlsEvent): Draft {
  const { step, leg, serverName, protocols, protocol, cipher, chain = [] } = event;
  const alert = event.alert === undefined ? undefined : describeAlert(event.alert);
  const unverified = event.verified === false && 'certificate not verified';
  // Kaftap cannot tell whether the broker asked for its certificate.
  const shown = leg === 'broker' ? "Kaftap's, if the broker asked" : 'presented';
  const parts = [
    (leg === 'client' || leg === 'broker') && `with the ${leg}`,
    event.message ?? alert,
    step === 'encrypted' && 'the rest is encrypted',
    step === 'client-hello' && serverName && `for ${serverName}`,
    protocols?.join(' '),
    protocol,
    cipher,
    step === 'certificate' && chain[0]?.subject,
    unverified,
    event.decrypted && 'decrypted',
  ];
  return {
    from: event.from,
    title: TLS_TITLES[step],
    summary: parts.filter(Boolean).join(', '),
    facts: [
      ['Session', `${LEGS[leg]}${event.decrypted ? ' and decrypted' : ''}`],
      ['Cause', event.message],
      ['Alert', alert],
      ['Server name', serverName],
      ['Protocols offered', protocols?.join(', ')],
      ['Protocol', protocol],
      ['Cipher', cipher],
      ['Verification', unverified && 'switched off'],
      [
        'Client certificate',
        event.clientCertificate !== undefined && (event.clientCertificate ? shown : 'none'),
      ],
      ...chain.map((certificate, index): Fact => [`Certificate ${index + 1}`, certificateText(certificate)]),
    ],
  };
}

function draft(event: RowEvent, unanswered: string | undefined, opened?: EventOf<'open'>): Draft {
  switch (event.type) {
    case 'close':
      return describeClose(event, unanswered);
    case 'tls':
      return describeTls(event);
    case 'gap':
      return {
        from: 'kaftap',
        title: 'Traffic missing',
        summary: event.reason,
        facts: [['Why', event.reason]],
      };
    case 'dial-failed':
      return {
        // Under a hook, the client dials for itself.
        from: opened?.process && opened.proxy === undefined ? 'client' : 'kaftap',
        title: 'Broker unreachable',
        summary: `${event.dialled}: ${event.message}`,
        facts: [
          ['Broker', event.broker],
          ['Dialled', event.dialled !== event.broker && event.dialled],
          ['Error', `${event.message} (${event.code})`],
        ],
      };
  }
}

/** `unanswered` names the oldest request that a close left without a reply. */
export function describeEvent(event: RowEvent, unanswered?: string, opened?: EventOf<'open'>): EventText {
  const { facts, summary, ...rest } = draft(event, unanswered, opened);
  facts.push(['Process', describeProcess(opened?.process) ?? undefined]);
  return {
    ...rest,
    summary: printable(summary),
    failed: isFailure(event, unanswered !== undefined),
    facts: facts.flatMap(([name, value]) => (value ? { name, value: printable(String(value), 2000) } : [])),
  };
}
