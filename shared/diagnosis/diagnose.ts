import { counted, listed } from '../format.ts';
import {
  MAX_ALIKE_FINDINGS,
  MAX_FINDINGS,
  MAX_LISTED_CLIENTS,
  MAX_LISTED_CONNECTIONS,
  MAX_RULE_FINDINGS,
} from '../limits.ts';
import { causeOf, inTurns, patternOf } from './alike.ts';
import type { CaptureFacts } from './capture-facts.ts';
import { describeConnection } from './describe-connection.ts';
import type { Case, Diagnoser } from './diagnoser.ts';
import type { Diagnosis, Finding } from './findings.ts';
import { type ConnectionHistory, clientName, isEncrypted } from './history.ts';
import { explainNoConnection } from './no-connection.ts';
import { isError, type RuleFinding, titleOf } from './rule.ts';
import { plain } from './words.ts';

export function findingOf(claim: RuleFinding, history: ConnectionHistory): Finding {
  const client = clientName(history);
  return {
    key: causeOf(claim, history),
    ...claim,
    severity: claim.severity ?? 'error',
    title: titleOf(claim),
    client,
    clients: [client],
    clientCount: 1,
    connections: [history.connection],
    connectionCount: 1,
  };
}

/** A finding, while cases are added to it. */
interface Fold {
  finding: Finding;
  clients: Set<string>;
  /** Whether it also stands for causes with other summaries. */
  mixed: boolean;
}

/** Gives each cause its fold. Once a pattern or a rule has had its share, further causes join its last one. */
class Folds {
  readonly all: Fold[] = [];

  private readonly byCause = new Map<string, Fold>();
  private readonly byPattern = new Map<string, Fold[]>();
  private readonly byRule = new Map<string, Fold[]>();

  of(claim: RuleFinding, history: ConnectionHistory): Fold {
    const cause = causeOf(claim, history);
    const fold = this.byCause.get(cause) ?? this.place(claim, history);
    this.byCause.set(cause, fold);
    return fold;
  }

  private place(claim: RuleFinding, history: ConnectionHistory): Fold {
    const pattern = patternOf(claim, history);
    const rule = `${claim.rule} ${isError(claim)}`;
    const alike = this.byPattern.get(pattern) ?? [];
    const ofRule = this.byRule.get(rule) ?? [];
    const shared = alike[MAX_ALIKE_FINDINGS - 1] ?? ofRule[MAX_RULE_FINDINGS - 1];
    if (shared) {
      shared.mixed = true;
      return shared;
    }
    const finding = { ...findingOf(claim, history), connections: [], connectionCount: 0 };
    const fold: Fold = { finding, clients: new Set(), mixed: false };
    this.byPattern.set(pattern, [...alike, fold]);
    this.byRule.set(rule, [...ofRule, fold]);
    this.all.push(fold);
    return fold;
  }
}

function finished({ finding, clients, mixed }: Fold): Finding {
  const [first = 0, ...others] = finding.connections;
  return {
    ...finding,
    summary: mixed ? `${finding.summary} More like it, with other names, are counted here.` : finding.summary,
    clients: [...clients].slice(0, MAX_LISTED_CLIENTS),
    clientCount: clients.size,
    connections: [first, ...others.sort((one, other) => one - other)],
  };
}

function foldFindings(cases: readonly Case[]): Finding[] {
  const folds = new Folds();
  for (const { history, claims, count, ids, crowd } of cases) {
    for (const { finding, clients } of new Set(claims.map((claim) => folds.of(claim, history)))) {
      finding.connections.push(...ids.slice(0, MAX_LISTED_CONNECTIONS - finding.connections.length));
      finding.connectionCount += count;
      clients.add(clientName(history));
      for (const client of crowd ?? []) clients.add(client);
    }
  }
  return folds.all.map(finished).sort((one, other) => Number(isError(other)) - Number(isError(one)));
}

/** The findings on these connections alone. Each is still judged against the whole capture. */
export function findingsOn(diagnoser: Diagnoser, histories: readonly ConnectionHistory[]): Finding[] {
  return foldFindings(
    histories.map((history) => ({
      history,
      claims: diagnoser.findingsOf(history),
      count: 1,
      ids: [history.connection],
    })),
  );
}

const KINDS: [(history: ConnectionHistory) => boolean, (connections: string, logins: string) => string][] = [
  [
    ({ logins }) => logins.some(({ accepted }) => accepted),
    (them, logins) => `${them} logged in: ${logins}.`,
  ],
  [
    ({ logins }) => logins.length > 0,
    (them, logins) => `${them} began a login that the capture shows no end of: ${logins}.`,
  ],
  [
    isEncrypted,
    (them) =>
      `${them} carried only TLS ciphertext. To read a login, let Kaftap terminate TLS with \`--tls\`.`,
  ],
  [({ gap }) => gap, (them) => `${them} had traffic missing from the capture, and no login in the rest.`],
  [({ served }) => served > 0, (them) => `${them} had requests answered without a SASL login.`],
  [
    ({ responses }) => responses > 0,
    (them) => `${them} asked for API versions and went no further, as a client pinned to an old version may.`,
  ],
  [() => true, (them) => `${them} exchanged no Kafka request and response.`],
];

function describeSeen(cases: readonly Case[], captureFacts: CaptureFacts): string[] {
  if (cases.length === 0) return explainNoConnection(captureFacts);
  const sound = cases.filter(({ claims }) => !claims.some(isError));
  const kinds = sound.map(({ history }) => KINDS.find(([fits]) => fits(history)));
  return KINDS.flatMap((kind) => {
    const alike = sound.filter((_, at) => kinds[at] === kind);
    const count = alike.reduce((sum, entry) => sum + entry.count, 0);
    const logins = new Set(
      alike.map(({ history }) => plain(describeConnection(history)).replace(', legacy raw', ' (legacy raw)')),
    );
    return count > 0 ? kind[1](counted(count, 'connection'), listed([...logins])) : [];
  });
}

export function diagnose(diagnoser: Diagnoser): Diagnosis {
  const cases = diagnoser.cases();
  const findings = foldFindings(cases);
  const blindSpots = diagnoser.blindSpots.list();
  // What is missing may have held the clients.
  const seen = cases.length === 0 && blindSpots.length > 0 ? [] : describeSeen(cases, diagnoser.captureFacts);
  const unlisted = findings.length - MAX_FINDINGS;
  if (unlisted > 0)
    seen.push(`${counted(unlisted, 'more finding')} past the limit of ${MAX_FINDINGS} went unlisted.`);
  if (diagnoser.forgotten > 0)
    seen.push(
      `${counted(diagnoser.forgotten, 'older connection')} gave way to newer ones and went uncounted.`,
    );
  const kept = new Set(inTurns(findings, ({ rule }) => rule).slice(0, MAX_FINDINGS));
  return { findings: findings.filter((finding) => kept.has(finding)), seen, blindSpots };
}
