import { counted } from '../../format.ts';
import {
  MAX_ALIKE_FINDINGS,
  MAX_FINDINGS,
  MAX_LISTED_CLIENTS,
  MAX_LISTED_CONNECTIONS,
  MAX_RULE_FINDINGS,
} from '../../limits.ts';
import { toPhrase, withFlags } from '../../options/phrase.ts';
import type { Diagnosis, Finding } from '../findings.ts';
import { brokerOf, type ConnectionHistory, clientName } from '../history.ts';
import { isError, type RuleFinding, titleOf } from '../rule.ts';
import { fitToSurroundings } from '../surroundings.ts';
import { plain } from '../words.ts';
import { describeChecked, describeUndecided } from './checked.ts';
import type { Diagnoser } from './diagnoser.ts';
import { alone, type Outcome } from './outcomes.ts';
import { describeSeen } from './seen.ts';
import { causeOf, inTurns, patternOf } from './similar-findings.ts';

function brokerNamedIn({ summary }: RuleFinding, history: ConnectionHistory): string | undefined {
  const dialled = history.dialFailures.map(({ broker }) => broker);
  const addresses = [...dialled, ...(history.opened ? [brokerOf(history)] : [])];
  return addresses.map((address) => plain(address)).find((address) => summary.includes(address));
}

export function findingOf(general: RuleFinding, history: ConnectionHistory): Finding {
  const found = fitToSurroundings(general, history);
  const client = clientName(history);
  const { explains, workedOn, ...shown } = found;
  return {
    key: causeOf(found, history),
    ...shown,
    resolved: found.resolved ?? false,
    fix: withFlags(found.fix),
    fixPhrase: toPhrase(found.fix),
    severity: found.severity ?? 'error',
    title: titleOf(found),
    client,
    clients: [client],
    clientCount: 1,
    connections: [history.connection],
    connectionCount: 1,
    broker: brokerNamedIn(found, history),
    latest: { connection: history.connection, workedOn },
  };
}

/** A finding, while outcomes are added to it. */
interface MergedFinding {
  finding: Finding;
  clients: Set<string>;
  /** Whether it also stands for causes with other summaries. */
  mixed: boolean;
}

/** Gives each cause one finding. Past the limit for similar findings, or for one rule, further causes join the last one. */
class FindingMerger {
  readonly all: MergedFinding[] = [];

  private readonly byCause = new Map<string, MergedFinding>();
  private readonly byPattern = new Map<string, MergedFinding[]>();
  private readonly byRule = new Map<string, MergedFinding[]>();

  of(found: RuleFinding, { history, latest }: Outcome): MergedFinding {
    const cause = causeOf(found, history);
    const entry = this.byCause.get(cause) ?? this.place(found, history);
    this.byCause.set(cause, entry);
    const { finding } = entry;
    const isNewer = !found.subject && latest > (finding.latest?.connection ?? 0);
    if (finding.resolved === !!found.resolved ? isNewer : finding.resolved)
      finding.latest = { connection: latest, workedOn: found.workedOn };
    if (!found.resolved) finding.resolved = false;
    return entry;
  }

  private place(found: RuleFinding, history: ConnectionHistory): MergedFinding {
    const pattern = patternOf(found, history);
    const rule = `${found.rule} ${isError(found)}`;
    const alike = this.byPattern.get(pattern) ?? [];
    const ofRule = this.byRule.get(rule) ?? [];
    const shared = alike[MAX_ALIKE_FINDINGS - 1] ?? ofRule[MAX_RULE_FINDINGS - 1];
    if (shared) {
      shared.mixed = true;
      return shared;
    }
    const finding = { ...findingOf(found, history), connections: [], connectionCount: 0 };
    const entry: MergedFinding = { finding, clients: new Set(), mixed: false };
    this.byPattern.set(pattern, [...alike, entry]);
    this.byRule.set(rule, [...ofRule, entry]);
    this.all.push(entry);
    return entry;
  }
}

function finished({ finding, clients, mixed }: MergedFinding): Finding {
  const [first = 0, ...others] = finding.connections;
  return {
    ...finding,
    summary: mixed ? `${finding.summary} More like it, with other names, are counted here.` : finding.summary,
    broker: mixed ? undefined : finding.broker,
    clients: [...clients].slice(0, MAX_LISTED_CLIENTS),
    clientCount: clients.size,
    connections: [first, ...others.sort((one, other) => one - other)],
  };
}

function mergeFindings(outcomes: readonly Outcome[]): Finding[] {
  const merger = new FindingMerger();
  for (const outcome of outcomes) {
    const { history, findings, count, ids, clientNames } = outcome;
    for (const { finding, clients } of new Set(findings.map((found) => merger.of(found, outcome)))) {
      finding.connections.push(...ids.slice(0, MAX_LISTED_CONNECTIONS - finding.connections.length));
      finding.connectionCount += count;
      clients.add(clientName(history));
      for (const client of clientNames ?? []) clients.add(client);
    }
  }
  return merger.all.map(finished).sort((one, other) => Number(isError(other)) - Number(isError(one)));
}

/** The findings on these connections alone. Each is still compared with the whole capture. */
export function findingsOn(diagnoser: Diagnoser, histories: readonly ConnectionHistory[]): Finding[] {
  return mergeFindings(
    histories.map((history) => ({ ...alone(history), findings: diagnoser.findingsOf(history) })),
  );
}

/** `since` leaves out the connections of earlier attempts. */
export function diagnose(diagnoser: Diagnoser, since = 0): Diagnosis {
  const outcomes = diagnoser.outcomes(since);
  // An analyser's finding lists its own connections, which need not be those that an outcome stands for.
  const findings = mergeFindings([
    ...outcomes.map((outcome) => ({
      ...outcome,
      findings: outcome.findings.filter(({ subject }) => !subject),
    })),
    ...diagnoser.analyserOutcomes().filter(({ history }) => diagnoser.attempts.of(history) >= since),
  ])
    .concat(diagnoser.oauthCallbacks.findings(diagnoser.captureFacts.now))
    .sort((one, other) => Number(isError(other)) - Number(isError(one)));
  const { clusters } = diagnoser.captureFacts;
  const outdated = new Set(
    outcomes.flatMap(({ history, latest }) => (clusters.isOutdated(history) ? latest : [])),
  );
  for (const { latest, subject } of findings)
    if (latest && !subject && outdated.has(latest.connection)) latest.outdated = true;
  const blindSpots = diagnoser.blindSpots.list();
  // With traffic missing, "no client has connected" could be false.
  const seen =
    outcomes.length === 0 && blindSpots.length + findings.length > 0
      ? []
      : describeSeen(outcomes, diagnoser.captureFacts);
  const unlisted = findings.length - MAX_FINDINGS;
  if (unlisted > 0)
    seen.push(`${counted(unlisted, 'more finding')} could not be listed, as the limit is ${MAX_FINDINGS}.`);
  if (diagnoser.merged.forgotten > 0)
    seen.push(
      `${counted(diagnoser.merged.forgotten, 'older connection')} had to be dropped to save memory. They had no finding, and the counts here leave them out.`,
    );
  const kept = new Set(inTurns(findings, ({ rule }) => rule).slice(0, MAX_FINDINGS));
  const undecided =
    findings.length > 0 ? [] : diagnoser.errors.series().filter(({ streaks }) => streaks.size > 0);
  const checked = [...describeUndecided(undecided), ...describeChecked(diagnoser.requests)];
  return { findings: findings.filter((finding) => kept.has(finding)), seen, checked, blindSpots };
}
