// Builds the report of an export as *blocks*, such as sentences and tables. `markdown.ts` and `html.ts` escape and
// render them.
import type { Row } from '../describe/rows.ts';
import { blindSpotWarning } from '../diagnosis/blind-spots.ts';
import type { GroupTimeline } from '../diagnosis/diagnoser/group-timeline.ts';
import type { BlindSpot, Finding } from '../diagnosis/findings.ts';
import { clientsInWords, standingOf } from '../diagnosis/findings.ts';
import type { Handshake } from '../diagnosis/handshake/diagram.ts';
import { plain } from '../diagnosis/words.ts';
import { counted, formatBytes, formatDuration, formatTime, listed, onSeveralDays } from '../format.ts';
import type { Block } from './blocks.ts';
import { groupBlocks } from './group-timeline.ts';

export interface ReportFacts {
  findings: Finding[];
  /** What was seen apart from findings, and what the capture lacks. */
  remarks: string[];
  /** What the verdict covers. */
  checked: string[];
  blindSpots: BlindSpot[];
  clients: { name: string; software: string | null }[];
  brokers: { address: string; release: string | undefined }[];
  handshakes: Handshake[];
  /** Those that have a finding. */
  groups: GroupTimeline[];
  connections: number;
  frames: number;
  /** The times of the first and last rows. */
  period: [number, number] | undefined;
  /** The first rows that a filter chose. */
  rows: Row[];
  anonymized: boolean;
}

const STAGE_STATES = {
  passed: 'passed',
  failed: 'FAILED',
  'not-reached': 'not reached',
  skipped: 'not used',
  unknown: 'unknown',
} as const;

function verdict({ findings, blindSpots, connections }: ReportFacts): string {
  const [first, ...others] = findings;
  if (connections === 0) return 'There is no Kafka traffic to judge.';
  if (!first)
    return `Kaftap found no fault in ${blindSpots.length > 0 ? 'what it could read' : 'this traffic'}.`;
  return `${first.summary}${first.resolved ? ' This was resolved within the capture.' : ''}${others.length > 0 ? ` See also ${counted(others.length, 'more finding')}.` : ''}`;
}

function findingBlocks(finding: Finding): Block[] {
  const { severity, title, rule, connections, connectionCount, frames, command } = finding;
  const where = [
    clientsInWords(finding, plain),
    `${counted(connectionCount, 'connection')} (${listed(connections.map(String), 8)})`,
    frames.length > 0 && `${frames.length === 1 ? 'frame' : 'frames'} ${listed(frames.map(String), 8)}`,
    `rule \`${rule}\``,
  ];
  return [
    { kind: 'heading', level: 3, text: `${title} (${standingOf(finding)})`, tone: severity },
    { kind: 'sentence', text: finding.summary },
    { kind: 'sentence', label: 'Why', text: finding.evidence },
    { kind: 'sentence', label: 'Fix', text: finding.fix },
    ...(command ? [{ kind: 'command', text: command } as const] : []),
    { kind: 'sentence', label: 'Seen', text: where.filter(Boolean).join('; ') },
  ];
}

function handshakeBlocks({
  connection,
  client,
  process,
  broker,
  summary,
  stages,
  steps,
}: Handshake): Block[] {
  const cells = stages.map(({ state, note }) => STAGE_STATES[state] + (note ? `: ${note}` : ''));
  return [
    { kind: 'heading', level: 3, text: `Connection ${connection}: ${summary}` },
    ...(process ? [{ kind: 'sentence' as const, label: 'Process', text: plain(process) }] : []),
    { kind: 'table', columns: stages.map(({ name }) => name), rows: [cells] },
    { kind: 'diagram', client, broker, steps },
  ];
}

/** A row as the cells of a table: frame, time, connection, what, size, latency and summary. */
export function rowCells(row: Row, dated: boolean): string[] {
  const time = formatTime(row.time, dated);
  const latency = row.latency === null ? '' : formatDuration(row.latency);
  if (row.kind === 'event') return ['', time, `${row.connection || ''}`, row.title, '', latency, row.summary];
  const what = `${row.api}${row.version === null ? '' : ` v${row.version}`} ${row.direction}`;
  const summary = [...row.errors, row.summary].join(' ');
  return [`${row.id}`, time, `${row.connection}`, what, formatBytes(row.size), latency, summary];
}

function section(title: string, blocks: Block[]): Block[] {
  return blocks.length > 0 ? [{ kind: 'heading', level: 2, text: title }, ...blocks] : [];
}

function table(columns: string[], rows: string[][]): Block[] {
  return rows.length > 0 ? [{ kind: 'table', columns, rows }] : [];
}

function about({ frames, connections, period, anonymized, rows }: ReportFacts): string {
  const when = period?.map((time) => new Date(time).toISOString()).join(' to ');
  const shown = rows.filter(({ kind }) => kind === 'frame').length;
  return [
    `${counted(frames, 'frame')} on ${counted(connections, 'connection')}${when ? `, from ${when}` : ''}.`,
    shown > 0 && shown < frames && `The table lists the first ${shown}.`,
    'Passwords, proofs and tokens were masked before anything was stored.',
    anonymized && 'Users, hosts, addresses, client ids, topics, groups and claims are stand-ins.',
  ]
    .filter(Boolean)
    .join(' ');
}

/** The answer comes first, then the evidence. */
export function composeReport(facts: ReportFacts): Block[] {
  const { findings, remarks, clients, brokers, handshakes, rows, blindSpots } = facts;
  const none = blindSpots.length > 0 ? 'no findings in what could be read' : 'no findings';
  const versions = [
    ...clients.map(({ name, software }) => ['Client', name, software ?? 'not told']),
    ...brokers.map(({ address, release }) => ['Broker', address, release ?? 'not told']),
  ];
  const dated = onSeveralDays([...(facts.period ?? []), ...rows.map(({ time }) => time)]);
  const frameColumns = ['Frame', 'Time (UTC)', 'Connection', 'What', 'Size', 'Latency', 'Summary'];
  return [
    { kind: 'heading', level: 1, text: `Kafka traffic report: ${findings[0]?.title ?? none}` },
    {
      kind: 'sentence',
      label: 'Verdict',
      text: [verdict(facts), ...blindSpotWarning(blindSpots), ...facts.checked].join(' '),
    },
    ...section('Findings', findings.flatMap(findingBlocks)),
    ...section('Groups', facts.groups.flatMap(groupBlocks)),
    ...section('Versions', table(['Side', 'Name', 'Version'], versions)),
    ...section('Handshakes', handshakes.flatMap(handshakeBlocks)),
    ...section(
      'Frames',
      table(
        frameColumns,
        rows.map((row) => rowCells(row, dated)),
      ),
    ),
    ...section(
      'About this capture',
      [...remarks, about(facts)].map((text) => ({ kind: 'sentence', text })),
    ),
  ];
}
