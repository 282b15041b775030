import { NO_API } from '../../shared/capture/frame.ts';
import type { Row } from '../../shared/describe/rows.ts';
import { softwareOf } from '../../shared/diagnosis/clients.ts';
import { describeConnection } from '../../shared/diagnosis/connections.ts';
import { describeChecked } from '../../shared/diagnosis/diagnoser/checked.ts';
import { diagnose, findingsOn } from '../../shared/diagnosis/diagnoser/diagnose.ts';
import {
  drawGroup,
  type GroupTimeline,
  listGroups,
} from '../../shared/diagnosis/diagnoser/group-timeline.ts';
import { inTurns, mostRelevant } from '../../shared/diagnosis/diagnoser/similar-findings.ts';
import type { Finding } from '../../shared/diagnosis/findings.ts';
import { brokerOf, type ConnectionHistory, clientName } from '../../shared/diagnosis/history.ts';
import { plain } from '../../shared/diagnosis/words.ts';
import { counted } from '../../shared/format.ts';
import {
  MAX_LISTED_CLIENTS,
  MAX_REPORT_CONNECTIONS,
  MAX_REPORT_GROUPS,
  MAX_REPORT_HANDSHAKES,
  MAX_REPORT_ROWS,
} from '../../shared/limits.ts';
import type { Block } from '../../shared/report/blocks.ts';
import { brokerRelease } from '../../shared/report/broker-release.ts';
import { composeReport } from '../../shared/report/compose.ts';
import type { Capture } from '../capture/capture.ts';
import { ROW } from '../capture/row-index.ts';
import { rowAt } from '../capture/rows.ts';
import { type CopyOptions, withCopy } from './copy.ts';
import { EXPORT_NOTICES, isExportNotice, type Redactor } from './redactor.ts';
import type { RowSelection } from './selection.ts';

/** The first item with each key. */
function distinct<Item>(items: Item[], keyOf: (item: Item) => unknown): Item[] {
  const firsts = new Map<string, Item>();
  for (const item of items) {
    const key = JSON.stringify(keyOf(item));
    if (!firsts.has(key)) firsts.set(key, item);
  }
  return [...firsts.values()];
}

/** Puts first the items for which `has` holds, so that `distinct` prefers them. */
function known<Item>(list: Item[], has: (item: Item) => unknown): Item[] {
  return [...list.filter(has), ...list];
}

/** Libraries that name themselves are listed apart, though they share a client id such as `rdkafka`. */
function clientsOf(histories: ConnectionHistory[]): { name: string; software: string | null }[] {
  const named = new Set(histories.filter(({ software }) => software).map(clientName));
  const faulty = histories.filter((history) => history.software || !named.has(clientName(history)));
  return distinct(known(faulty, softwareOf), (history) => [clientName(history), history.software]).map(
    (history) => ({
      name: clientName(history),
      software: softwareOf(history),
    }),
  );
}

function firstRows(capture: Capture, { taken }: RowSelection): Row[] {
  const rows: Row[] = [];
  for (
    let row = taken.indexOf(1);
    row >= 0 && rows.length < MAX_REPORT_ROWS;
    row = taken.indexOf(1, row + 1)
  ) {
    const listed = rowAt(capture, row);
    if (listed) rows.push(listed);
  }
  return rows;
}

/** The number of requests, by API key. */
function requestsIn({ index }: Capture, { taken }: RowSelection): Map<number, number> {
  const requests = new Map<number, number>();
  for (let row = taken.indexOf(1); row >= 0; row = taken.indexOf(1, row + 1)) {
    const apiKey = index.apiKey[row] ?? NO_API;
    if (apiKey !== NO_API && !index.has(row, ROW.response))
      requests.set(apiKey, (requests.get(apiKey) ?? 0) + 1);
  }
  return requests;
}

/** The connections to report on. If too many are selected, one for each of the capture's faults comes first. */
function examined({ diagnoser }: Capture, { connections }: RowSelection): number[] {
  const faulty = mostRelevant(diagnoser.outcomes()).flatMap(
    ({ ids }) => ids.find((id) => connections.has(id)) ?? [],
  );
  return [...new Set([...faulty, ...connections])]
    .slice(0, MAX_REPORT_CONNECTIONS)
    .sort((one, other) => one - other);
}

/** A selection shows only its own members, so that it names no other client. */
function groupsAtFault(
  { diagnoser }: Capture,
  findings: Finding[],
  selection: RowSelection,
): GroupTimeline[] {
  const names = new Set(findings.flatMap(({ subject }) => (subject?.kind === 'group' ? subject.name : [])));
  const isShown = (connection: number): boolean => selection.whole || selection.connections.has(connection);
  return listGroups(diagnoser.captureFacts)
    .filter(({ name, connections }) => names.has(name) && connections.some(isShown))
    .slice(0, MAX_REPORT_GROUPS)
    .flatMap(({ key }) => drawGroup(diagnoser.captureFacts, key, isShown) ?? []);
}

/** `capture` is the original, or a copy with the same rows and redacted names. */
function reportOn(capture: Capture, selection: RowSelection, redactor: Redactor): Block[] {
  const { diagnoser, index } = capture;
  const histories = selection.whole
    ? diagnoser.outcomes().map(({ history }) => history)
    : examined(capture, selection).flatMap((id) => capture.history(id) ?? []);
  const { findings, seen, checked } = selection.whole
    ? diagnose(diagnoser)
    : {
        findings: findingsOn(diagnoser, histories),
        seen: [],
        checked: describeChecked(requestsIn(capture, selection)),
      };
  const typical = distinct(histories, (history) => [clientName(history), describeConnection(history)]);
  const drawn = [
    ...inTurns(findings, ({ rule }) => rule).flatMap(({ connections }) => connections.slice(0, 1)),
    ...typical.map(({ connection }) => connection),
  ];
  const unjudged = selection.whole ? 0 : selection.connections.size - histories.length;
  const brokers = histories.map((history) => {
    const offered = diagnoser.captureFacts.offeredTo(history);
    return { address: brokerOf(history), release: offered && brokerRelease(offered) };
  });
  const clients = clientsOf(histories);
  const atFault = findings.map(({ client }) => client);
  const named = new Set(
    [...new Set([...atFault, ...clients.map(({ name }) => name)])].slice(0, MAX_LISTED_CLIENTS),
  );
  const [first, last] = [selection.taken.indexOf(1), selection.taken.lastIndexOf(1)];
  return composeReport({
    findings,
    checked,
    blindSpots: diagnoser.blindSpots.list(selection.whole ? undefined : selection.connections),
    remarks: [
      ...seen,
      ...capture.notices
        .filter((notice) => !isExportNotice(notice))
        .map(({ message }) => plain(message, 1000)),
      ...(selection.whole ? [] : ['This is one part of a larger capture.']),
      ...(clients.some(({ name }) => !named.has(name))
        ? [`Versions lists only ${counted(named.size, 'client')}.`]
        : []),
      ...(unjudged > 0 ? [`${counted(unjudged, 'other connection')} in it went unexamined.`] : []),
      'A report holds no keys, values or headers of records.',
      ...(redactor.users ? [EXPORT_NOTICES[`export-users-${redactor.users}`]] : []),
    ],
    clients: clients.filter(({ name }) => named.has(name)),
    brokers: distinct(
      known(brokers, ({ release }) => release),
      ({ address }) => address,
    ),
    handshakes: [...new Set(drawn)]
      .slice(0, MAX_REPORT_HANDSHAKES)
      .flatMap((id) => capture.handshake(id) ?? []),
    groups: groupsAtFault(capture, findings, selection),
    connections: selection.connections.size,
    frames: selection.frames,
    period: first < 0 ? undefined : [index.time[first] ?? 0, index.time[last] ?? 0],
    rows: selection.filtered ? firstRows(capture, selection) : [],
    anonymized: redactor.anonymizer !== undefined,
  });
}

/** The report is diagnosed again from the redacted traffic, so no sentence can hold an original name. */
export async function buildReport(selection: RowSelection, options: CopyOptions): Promise<Block[]> {
  const { redactor } = options;
  if (!redactor.changesNames) return reportOn(selection.capture, selection, redactor);
  return withCopy(selection, { ...options, everything: true }, (copy) => reportOn(copy, selection, redactor));
}
