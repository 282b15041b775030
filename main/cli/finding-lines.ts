// Findings as lines of output.

import { jsonLine } from '../../shared/describe/json.ts';
import { blindSpotWarning } from '../../shared/diagnosis/blind-spots.ts';
import type { Diagnosis, Finding } from '../../shared/diagnosis/findings.ts';
import { clientsInWords } from '../../shared/diagnosis/findings.ts';
import { counted, listed } from '../../shared/format.ts';
import { styled } from './output.ts';

const LISTED_IDS = 8;

function numbered(noun: string, ids: number[], count = ids.length): string {
  const shown = ids.slice(0, LISTED_IDS);
  const rest = count > shown.length ? ` and ${counted(count - shown.length, 'more', 'more')}` : '';
  return `${noun}${count === 1 ? '' : 's'} ${shown.join(', ')}${rest}`;
}

export function findingLines(finding: Finding, json: boolean): string[] {
  const { key: _, fixPhrase: _phrase, broker: _broker, latest: _latest, ...fields } = finding;
  if (json) return [jsonLine({ type: 'finding', ...fields })];
  const { severity, title, certainty, resolved, rule, frames, command } = finding;
  const where = [
    clientsInWords(finding),
    finding.connectionCount > 0 && numbered('connection', finding.connections, finding.connectionCount),
    frames.length > 0 && numbered('frame', frames),
  ];
  return [
    `${styled(severity === 'error' ? 'red' : 'yellow', severity.toUpperCase())} ${styled('bold', title)} (${certainty}${resolved ? ', resolved' : ''}) ${styled('dim', `[${rule}]`)}`,
    `  ${finding.summary}`,
    `  Why:  ${finding.evidence}`,
    `  ${styled('green', 'Fix:')}  ${finding.fix}`,
    ...(command ? [`        ${command}`] : []),
    `  Seen: ${where.filter(Boolean).join('; ')}`,
    '',
  ];
}

export function repeatLine(finding: Finding): string {
  return styled(
    'dim',
    `Again: ${finding.title}, now on ${counted(finding.connectionCount, 'connection')} of ${clientsInWords(finding)}.`,
  );
}

/** One line or more on the whole capture, for after its findings. */
export function closingWords({ findings, seen, checked, blindSpots }: Diagnosis): string[] {
  const errors = findings.filter(({ severity }) => severity === 'error').length;
  const counts = `${counted(errors, 'error')}, ${counted(findings.length - errors, 'warning')}: ${listed([...new Set(findings.map(({ title, resolved }) => (resolved ? `${title} (resolved)` : title)))])}.`;
  const none = blindSpots.length > 0 ? 'No findings in what Kaftap could read.' : 'No findings.';
  return [findings.length === 0 ? none : counts, ...blindSpotWarning(blindSpots), ...checked, ...seen];
}
