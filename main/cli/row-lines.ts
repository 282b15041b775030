// Rows as lines of output.

import { eventJson, jsonLine } from '../../shared/describe/json.ts';
import { jsonPieces } from '../../shared/describe/json-pieces.ts';
import { describeProcess } from '../../shared/describe/process.ts';
import { connectionLabel, type FrameRow, type Row } from '../../shared/describe/rows.ts';
import { formatBytes, formatDuration, formatTime, printable } from '../../shared/format.ts';
import type { Capture } from '../capture/capture.ts';
import { spansDays } from '../capture/days.ts';
import { rowAt, rowJson } from '../capture/rows.ts';
import { type Line, styled } from './output.ts';

/** The JSON of a larger frame is printed as it is made. */
const LARGE_FRAME_BYTES = 64 * 1024;

const TIME = 'TIME (UTC)';
/** A negative width aligns to the right. */
const COLUMNS: [string, number][] = [
  ['FRAME', -7],
  [TIME, 12],
  ['CONN', -5],
  ['', 1],
  ['API', 28],
  ['SIZE', -9],
  ['LATENCY', -8],
  ['SUMMARY', 0],
];

function aligned(cells: string[]): string {
  const padded = COLUMNS.map(([, width], at) =>
    width < 0 ? (cells[at] ?? '').padStart(-width) : (cells[at] ?? '').padEnd(width),
  );
  return padded.join('  ').trimEnd();
}

export function headerLine(capture: Capture): string {
  const timeWidth = formatTime(0, spansDays(capture)).length;
  return styled('bold', aligned(COLUMNS.map(([name]) => (name === TIME ? name.padEnd(timeWidth) : name))));
}

function frameSummary({ errors, failed, summary, labels, login }: FrameRow): string {
  const parts = [
    errors.length > 0 && (failed ? styled('red', errors.join(' ')) : `${errors.join(' ')} (routine)`),
    login === 'accepted' && styled('green', 'LOGGED IN'),
    summary,
    labels.length > 0 && styled('dim', `[${labels.join(' ')}]`),
  ];
  return parts.filter(Boolean).join('  ');
}

function rowLine(row: Row, dated: boolean): string {
  const [time, connection] = [formatTime(row.time, dated), connectionLabel(row)];
  const latency = row.latency === null ? '' : formatDuration(row.latency);
  if (row.kind === 'event') {
    const line = aligned(['', time, connection, '·', row.title, '', latency, row.summary]);
    return row.failed ? styled('red', line) : line;
  }
  const api = row.version === null ? row.api : `${row.api} v${row.version}`;
  const arrow = row.direction === 'request' ? '→' : '←';
  return aligned([
    `${row.id}`,
    time,
    connection,
    arrow,
    api,
    formatBytes(row.size),
    latency,
    frameSummary(row),
  ]);
}

/** A connection's `open` and `connected` events, if `row` is its first. */
export function openingLines(capture: Capture, row: number, json: boolean): string[] {
  const connection = capture.index.connection[row] ?? 0;
  if (capture.connections.get(connection)?.firstRow !== row) return [];
  const events = capture.openingOf(connection);
  if (json) return events.map((event) => jsonLine(eventJson(event)));
  const [opened] = events;
  if (opened?.type !== 'open') return [];
  const process = describeProcess(opened.process);
  const route = printable(`${opened.client} to ${capture.connections.get(connection)?.broker}`);
  return [
    aligned([
      '',
      formatTime(opened.time, spansDays(capture)),
      `#${connection}`,
      '·',
      'Client connected',
      '',
      '',
      process ? `${route}, from ${process}` : route,
    ]),
  ];
}

export function rowLines(capture: Capture, row: number, json: boolean): Line[] {
  if (json && (capture.index.size[row] ?? 0) > LARGE_FRAME_BYTES)
    return [jsonPieces(rowJson(capture, row, (body) => body))];
  if (json) {
    const object = rowJson(capture, row);
    return object ? [jsonLine(object)] : [];
  }
  const listed = rowAt(capture, row);
  return listed ? [rowLine(listed, spansDays(capture))] : [];
}
