// Two clients can log in alike and still fare differently, so a comparison also covers their findings.
import { diagnose, findingsOn } from '../diagnosis/diagnoser/diagnose.ts';
import type { Finding } from '../diagnosis/findings.ts';
import { counted, printable } from '../format.ts';
import type { DiffCell, DiffField, DiffHeading, DiffStep } from './result.ts';
import type { Connection } from './source.ts';

interface Side extends Connection {
  outcome: DiffHeading['outcome'];
}

function findingsOf({ source, history }: Side, wholeCapture: boolean): Finding[] {
  return wholeCapture ? diagnose(source.diagnoser).findings : findingsOn(source.diagnoser, [history]);
}

/** Whether the steps already show where this finding's connection failed. */
function isShown({ subject, severity, connections }: Finding, { history, outcome }: Side): boolean {
  return !subject && severity === 'error' && outcome === 'failed' && connections.includes(history.connection);
}

/** Findings match by rule and title, as their summaries hold names that differ from run to run. A later login changes no failed one. */
function kindOf({ rule, title, severity, resolved, latest }: Finding): string {
  return JSON.stringify([rule, title, severity, resolved && !latest?.workedOn]);
}

function unmatched(own: Finding[], others: Finding[], side: Side): Finding[] {
  const matched = new Set(others.map(kindOf));
  return own.filter((finding) => !matched.has(kindOf(finding)) && !isShown(finding, side));
}

function fieldOf({ rule, severity, resolved, summary }: Finding, onLeft: boolean): DiffField {
  const text = printable(`${resolved ? 'resolved ' : ''}${severity}: ${summary}`, 1000);
  const [left, right] = onLeft ? [text, null] : [null, text];
  return { path: rule, state: 'different', left, right, values: [left, right] };
}

function cellOf(findings: Finding[]): DiffCell {
  return {
    text: findings.length > 0 ? counted(findings.length, 'finding') : 'no findings',
    tone: findings.some(({ severity }) => severity === 'error') ? 'failed' : 'plain',
  };
}

/** A step with a field for each finding that only one side has. Undefined if there is none. */
export function compareFindings(left: Side, right: Side, wholeCaptures: boolean): DiffStep | undefined {
  const [ones, others] = [findingsOf(left, wholeCaptures), findingsOf(right, wholeCaptures)];
  const fields = [
    ...unmatched(ones, others, left).map((finding) => fieldOf(finding, true)),
    ...unmatched(others, ones, right).map((finding) => fieldOf(finding, false)),
  ];
  if (fields.length === 0) return undefined;
  const name = wholeCaptures ? 'Findings of the whole capture' : 'Findings';
  return { name, left: cellOf(ones), right: cellOf(others), own: 'same', parts: false, fields };
}
