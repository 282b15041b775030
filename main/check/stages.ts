// Words for what the wire shows of one connection. Why it failed is for the diagnosis to say.
import { isIP } from 'node:net';
import { checkServerIdentity, type PeerCertificate } from 'node:tls';
import type { CheckStage } from '../../shared/api/check.ts';
import { describeConnection } from '../../shared/diagnosis/connections.ts';
import type { ConnectionHistory } from '../../shared/diagnosis/history.ts';
import { counted, formatDuration, listed } from '../../shared/format.ts';
import { kaftapOption, phrase, type Text, withFlags } from '../../shared/options/phrase.ts';
import { errorName } from '../../shared/protocol/error-codes.ts';
import { apiName } from '../../shared/protocol/schemas.ts';
import type { ResolvedToken } from './tokens/resolver.ts';

export type Result = Omit<CheckStage, 'stage' | 'title' | 'connection'>;

export const passed = (summary: string, details?: Result['details']): Result => ({
  state: 'passed',
  summary,
  details,
});
export const failed = (summary: Text, details?: Result['details']): Result => ({
  state: 'failed',
  summary: withFlags(summary),
  summaryPhrase: typeof summary === 'string' ? undefined : summary,
  details,
});
export const skipped = (summary: string): Result => ({ state: 'skipped', summary });

export function refused(code: number, message: string | undefined): Result {
  const name = errorName(code);
  return { ...failed(`${name} (${code})${message ? `: ${message}` : ''}`), error: { code, name, message } };
}

/** How a step ended that has no answer on the wire. `reason` is the client's own. */
export function unanswered(history: ConnectionHistory | undefined, reason: string | undefined): Result {
  if (history?.foreign)
    return failed(`The answer is ${history.foreign.protocol === 'http' ? 'HTTP' : 'not Kafka’s'}`);
  if (history?.close?.by === 'broker') return failed('The broker closed the connection without an answer');
  return failed(reason ?? 'The capture does not show the answer');
}

export function tokenResult({ facts, expiresAt }: ResolvedToken, source: string): Result {
  const { tokenFormat, claims, jwtHeader, user: _, ...signature } = facts;
  const kind = { jwt: 'A JWT', 'msk-iam': 'An MSK IAM token', opaque: 'An opaque token' }[
    tokenFormat ?? 'opaque'
  ];
  const left = expiresAt === undefined ? undefined : expiresAt - Date.now();
  const life =
    left === undefined
      ? 'with no known expiry'
      : left > 0
        ? `valid for ${formatDuration(left)}`
        : `which expired ${formatDuration(-left)} ago`;
  const details = JSON.parse(
    JSON.stringify({ ...claims, alg: jwtHeader?.alg, kid: jwtHeader?.kid, ...signature }),
  );
  return {
    state: left !== undefined && left <= 0 ? 'warning' : 'passed',
    summary: `${kind} from ${source}, ${life}`,
    details,
  };
}

function tcp(history: ConnectionHistory, reason: string | undefined): Result {
  const failures = history.dialFailures.map(({ dialled, message }) => `${dialled}: ${message}`).join('; ');
  if (!history.connected) return failed(failures || (reason ?? 'Not connected'));
  const { broker, dialled } = history.connected;
  const summary = `Reached ${broker}${dialled === broker ? '' : ` at ${dialled}`}`;
  return failures ? { state: 'warning', summary: `${summary}, but not ${failures}` } : passed(summary);
}

/** A TLS listener answers a plaintext request with an alert. */
export function meetsTls({ tls }: ConnectionHistory): boolean {
  return tls.some(({ leg, from }) => leg === 'relayed' && from === 'broker');
}

/** A certificate's names can be judged even where its CA is unknown. */
export function wrongName({ tls }: ConnectionHistory): string | undefined {
  const { serverName, chain: [leaf] = [] } =
    tls.findLast(({ leg, chain }) => leg === 'broker' && chain) ?? {};
  if (!serverName || !leaf) return undefined;
  const certificate = {
    subject: { CN: /(?:^|, ?)CN=([^,]*)/.exec(leaf.subject)?.[1] },
    subjectaltname: leaf.names.map((name) => `${isIP(name) ? 'IP Address' : 'DNS'}:${name}`).join(', '),
  };
  return checkServerIdentity(serverName, certificate as PeerCertificate)
    ? `the broker's certificate is for ${listed(leaf.names) || leaf.subject}, not ${serverName}`
    : undefined;
}

function tls(history: ConnectionHistory, wanted: boolean, reason: string | undefined): Result {
  if (meetsTls(history))
    return failed(
      phrase`The listener speaks TLS, and the check sent plaintext. Turn on ${kaftapOption('tls', true)}`,
    );
  if (!wanted) return skipped(history.versions ? 'The listener is plaintext' : 'Not asked for');
  const events = history.tls.filter(({ leg }) => leg === 'broker');
  const [leaf] = events.findLast(({ chain }) => chain?.length)?.chain ?? [];
  const fault = events.find(({ step }) => step === 'failed' || step === 'alert');
  const made = events.find(({ step }) => step === 'established');
  if (!made || (fault && !history.versions))
    return failed(fault?.message ?? (fault ? `Alert ${fault.alert}` : (reason ?? 'No handshake')), leaf);
  const notes = [made.protocol, made.cipher, made.clientCertificate && 'with a client certificate'];
  const summary = notes.filter(Boolean).join(', ');
  return made.verified === false
    ? { state: 'warning', summary: `${summary}; the certificate was not verified`, details: leaf }
    : passed(summary, leaf);
}

function versions(history: ConnectionHistory, list: boolean, reason: string | undefined): Result {
  if (!history.versions) return unanswered(history, reason);
  const ranges = [...history.versions.offered].map(([key, { min, max }]) => [apiName(key), `${min}..${max}`]);
  return passed(
    `The broker offers ${counted(ranges.length, 'API')}`,
    list ? Object.fromEntries(ranges) : undefined,
  );
}

function mechanism(history: ConnectionHistory, reason: string | undefined): Result {
  const login = history.logins.at(-1);
  if (!login?.reply) return unanswered(history, reason);
  const { code, enabled } = login.reply;
  const details = enabled.length > 0 ? { enabled } : undefined;
  return code === 0
    ? passed(`${login.mechanism} is enabled`, details)
    : { ...refused(code, undefined), details };
}

function credentials(history: ConnectionHistory, reason: string | undefined): Result {
  const login = history.logins.at(-1);
  const details = login?.tokens.find(({ facts }) => facts.step === 'refusal')?.facts.reply;
  if (login?.error) return { ...refused(login.error.code, login.error.message), details };
  if (details) return failed('The broker refused the token', details);
  // Raw SASL has no error code, so there a close is how a broker refuses.
  if (login?.raw && !login.accepted && history.close?.by === 'broker') return unanswered(history, reason);
  if (!login?.accepted) return { ...unanswered(history, reason), undecided: true };
  const { lifetimeMs } = login.accepted;
  return passed(
    `Accepted: ${describeConnection(history)}${lifetimeMs ? `, for ${formatDuration(lifetimeMs)}` : ''}`,
  );
}

export interface Opening {
  tls: boolean;
  sasl: boolean;
  /** The version ranges of all APIs fill a screen, so they are listed only by a check without a login. */
  survey?: boolean;
  /** Why KafkaJS or the deadline ended it, if either did. */
  reason: string | undefined;
}

/** The stages of a connection up to its login, or up to the first that failed. */
export function openingStages(
  history: ConnectionHistory,
  { tls: secure, sasl, survey = false, reason }: Opening,
): CheckStage[] {
  const { connection } = history;
  const stages: CheckStage[] = [
    { stage: 'tcp', title: 'TCP', ...tcp(history, reason) },
    { stage: 'tls', title: 'TLS', ...tls(history, secure, reason) },
    { stage: 'versions', title: 'Versions', ...versions(history, survey, reason) },
  ];
  if (sasl) {
    stages.push(
      { stage: 'mechanism', title: 'Mechanism', ...mechanism(history, reason) },
      { stage: 'credentials', title: 'Credentials', ...credentials(history, reason) },
    );
  }
  const end = stages.findIndex(({ state }) => state === 'failed');
  return stages.slice(0, end < 0 ? undefined : end + 1).map((stage) => ({ ...stage, connection }));
}
