import { hostOf } from '../address.ts';
import { softwareOf } from '../diagnosis/clients.ts';
import { brokerOf, clientName, isEncrypted } from '../diagnosis/history.ts';
import { isError, titleOf } from '../diagnosis/rule.ts';
import { counted } from '../format.ts';
import { align } from './align.ts';
import { type Content, FieldComparer } from './fields.ts';
import type { Diff, DiffCell, DiffQuery, DiffStep } from './result.ts';
import type { Connection } from './source.ts';
import { type Comparison, compareSteps } from './step-fields.ts';
import { type Step, type Timeline, timelineOf } from './steps.ts';

type Pair = [Step | undefined, Step | undefined];

/** Clients number the ids that they make up: producer-1, producer-2. */
export function unnumberedClientId({ history }: Pick<Connection, 'history'>): string {
  return clientName(history).replace(/\b(producer|consumer|adminclient)(-.+)?-\d+$/, '$1$2');
}

function isOrdinary(step: Step | undefined): boolean {
  return step?.kind === 'exchange' && step.ordinary;
}

function isFailed({ cell }: Step): boolean {
  return cell.tone === 'failed';
}

/** Whether a step that it lacks may be lost from the capture. After a failure, none is expected. */
function mayLackSteps({ gap, steps }: Timeline): boolean {
  return gap && !steps.some(isFailed);
}

function similarity(one: Step, other: Step, whole: boolean): number {
  if (one.kind === 'token' && other.kind === 'token') {
    if (one.frame.direction !== other.frame.direction) return 0;
    if (one.name === other.name) return 4;
    return one.cell.tone === 'ok' && other.cell.tone === 'ok' ? 3 : 2;
  }
  // A client may send ApiVersions twice. Prefer the one that got the same answer as the other side's.
  if (one.name === other.name) return one.cell.text === other.cell.text ? 5 : 4;
  return !whole && isOrdinary(one) && isOrdinary(other) ? 1 : 0;
}

function pairUp(one: Timeline, other: Timeline, whole: boolean): Pair[] {
  // `align` lists the first side's unpaired steps first. Put the failed side first, so that its failure is
  // shown before the steps that it never reached.
  if (one.outcome === 'worked' && other.outcome !== 'worked')
    return pairUp(other, one, whole).map(([a, b]) => [b, a]);
  const pairs = align(one.steps, other.steps, (a, b) => similarity(a, b, whole));
  // If the failed side ended on an unanswered token, give its ending a row of its own. Otherwise it would
  // stand beside the other side's first request after the login.
  const end = pairs.findLastIndex(([step]) => step) + 1;
  const last = one.steps.at(-1);
  const awaited = last?.kind === 'token' && last.frame.direction === 'request' && !one.steps.some(isFailed);
  if (awaited && one.outcome === 'failed' && pairs[end]?.[1]?.kind === 'exchange')
    return pairs.toSpliced(end, 0, [undefined, undefined]);
  const endsLast = ({ outcome, ending, steps }: Timeline, side: 0 | 1): boolean =>
    outcome !== 'worked' &&
    !!ending &&
    !steps.some(isFailed) &&
    (pairs.length === 0 || !!pairs.at(-1)?.[side]);
  return endsLast(one, 0) || endsLast(other, 1) ? [...pairs, [undefined, undefined]] : pairs;
}

function endsAlike(one: Step, other: Step, bothWorked: boolean): boolean {
  const answered = (step: Step): boolean => step.kind !== 'exchange' || !!step.response;
  return isFailed(one) === isFailed(other) && (bothWorked || answered(one) === answered(other));
}

function clientStep({ comparer, left, right, bothWorked }: Comparison, oneClient: boolean): DiffStep {
  const named = [left, right].every(({ history }) => !history.gap || history.clientId !== undefined);
  const content = ({ history }: Connection): Content => ({
    struct: { ClientId: named ? history.clientId : undefined, Broker: brokerOf(history) },
  });
  const cell = ({ history }: Connection): DiffCell => ({
    text: softwareOf(history) ?? clientName(history),
    tone: 'plain',
  });
  const host = ({ history }: Connection): string => hostOf(brokerOf(history));
  const isExpected = (path: string): boolean =>
    path === 'Broker' ? bothWorked || host(left) === host(right) : oneClient;
  const fields = comparer.compare(content(left), content(right), isExpected);
  return { name: 'Client', left: cell(left), right: cell(right), own: 'same', parts: false, fields };
}

/** One side's cell for each pair. How the connection ended takes the place of its next step. */
function column(pairs: Pair[], side: 0 | 1, timeline: Timeline): DiffCell[] {
  const { steps, ending, outcome } = timeline;
  const end = pairs.findLastIndex((pair) => pair[side]) + 1;
  const failureShown = steps.some(isFailed);
  return pairs.map((pair, at) => {
    const step = pair[side];
    if (step) return step.cell;
    if (at === end && ending && !failureShown) return ending;
    if (!pair[0] && !pair[1] && outcome === 'worked') return { text: 'went on', tone: 'plain' };
    if (mayLackSteps(timeline)) return { text: 'not captured', tone: 'absent' };
    return { text: at >= end && outcome !== 'worked' ? 'not reached' : 'not sent', tone: 'absent' };
  });
}

function nameOf([one, other]: Pair): string {
  if (!one || !other) return (one ?? other)?.name ?? 'End';
  if (one.name === other.name) return one.name;
  if (isOrdinary(one)) return 'First request';
  if (isFailed(one) !== isFailed(other)) return (isFailed(one) ? other : one).name;
  return `${one.name} / ${other.name}`;
}

/** The first step at which only one side fails, or else the one at which an undecided side stops. */
function divergenceOf(steps: DiffStep[], pairs: Pair[], timelines: [Timeline, Timeline]): number {
  const [one, other] = timelines;
  const failure = steps.findIndex(({ left, right }) => left.tone === 'failed' || right.tone === 'failed');
  const step = steps[failure];
  if (step) return step.left.tone === step.right.tone ? -1 : failure;
  if (one.outcome === other.outcome || timelines.some((each) => each.outcome === 'undecided' && each.gap))
    return -1;
  return pairs.findLastIndex((pair) => pair[one.outcome === 'worked' ? 1 : 0]) + 1;
}

function notesOf({ source, history }: Connection, { outcome, truncated, steps }: Timeline): string[] {
  const later = outcome === 'worked' && source.diagnoser.findingsOf(history).find(isError);
  const name = `Connection ${history.connection}`;
  return [
    later && `${name} fails after the steps compared here: ${titleOf(later)}.`,
    truncated && `${name} is compared for its first ${counted(steps.length, 'step')} only.`,
    isEncrypted(history) && `${name} is encrypted, so only its TLS handshake is compared.`,
    history.gap && `${name} is not captured in full.`,
  ].filter((note) => typeof note === 'string');
}

export function compareConnections(
  left: Connection,
  right: Connection,
  { strict, whole = false }: Pick<DiffQuery, 'strict' | 'whole'>,
): Diff {
  const timelines: [Timeline, Timeline] = [timelineOf(left, whole), timelineOf(right, whole)];
  const [one, other] = timelines;
  const comparer = new FieldComparer(strict);
  const bothWorked = one.outcome === 'worked' && other.outcome === 'worked';
  const comparison: Comparison = { comparer, left, right, bothWorked, loginsOnly: bothWorked && !whole };
  const oneClient = unnumberedClientId(left) === unnumberedClientId(right);
  const client = clientStep(comparison, oneClient);

  const pairs = pairUp(one, other, whole);
  const [lefts, rights] = [column(pairs, 0, one), column(pairs, 1, other)];
  const firstToken = pairs.findIndex(([a, b]) => a?.kind === 'token' && b);
  // KafkaJS and kafka-python ask for versions on their first connection only.
  const asksOnce =
    oneClient && timelines.some(({ steps }) => !steps.some(({ name }) => name === 'ApiVersions'));

  const steps = pairs.flatMap((pair, at): DiffStep | [] => {
    const [a, b] = pair;
    const [leftCell, rightCell] = [lefts[at], rights[at]];
    if (!leftCell || !rightCell) return [];
    const name = !a && !b && pairs[at + 1] ? 'End of the login' : nameOf(pair);
    const alike = a && b ? endsAlike(a, b, bothWorked) : leftCell.text === rightCell.text;
    const unseen = (!a && mayLackSteps(one)) || (!b && mayLackSteps(other));
    const optional =
      (bothWorked && name === 'ApiVersions' && asksOnce) || (comparison.loginsOnly && isOrdinary(a ?? b));
    return {
      name,
      left: leftCell,
      right: rightCell,
      own: unseen ? 'unknown' : alike ? 'same' : comparer.judge(optional),
      parts: false,
      fields: a && b ? compareSteps(comparison, a, b, at === firstToken) : [],
    };
  });
  const divergence = steps[divergenceOf(steps, pairs, timelines)];
  if (divergence) {
    divergence.parts = true;
    if (divergence.own === 'same') divergence.own = comparer.judge(false);
  }
  const heading = ({ history }: Connection, { outcome }: Timeline): Diff['left'] => ({
    title: `#${history.connection} ${clientName(history)}`,
    outcome: isEncrypted(history) && outcome === 'worked' ? null : outcome,
  });
  return {
    left: heading(left, one),
    right: heading(right, other),
    steps: [client, ...steps],
    differences: comparer.differences,
    notes: [...new Set([...notesOf(left, one), ...notesOf(right, other), ...comparer.notes])],
  };
}
