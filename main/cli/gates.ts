// The conditions that `diagnose` and `run` can put on a capture, for use in CI.
import { jsonLine } from '../../shared/describe/json.ts';
import type { Diagnosis, Severity } from '../../shared/diagnosis/findings.ts';
import { requireFilter } from '../../shared/filter/parse.ts';
import { counted, listed, printable } from '../../shared/format.ts';
import { unsearchedClauses } from '../../shared/records/unsearched.ts';
import { UserError } from '../../shared/user-error.ts';
import type { Capture } from '../capture/capture.ts';
import { CaptureFilter } from '../capture/capture-filter.ts';
import { ROW } from '../capture/row-index.ts';
import { styled } from './output.ts';

export interface GateFlags {
  failOn?: Severity;
  expect?: string[];
  forbid?: string[];
}

export interface GateResult {
  gate: 'fail-on' | 'expect' | 'forbid';
  /** The severity or the filter. */
  value: string;
  passed: boolean;
  reason: string;
}

type Judgement = Pick<GateResult, 'passed' | 'reason'>;

/** Call it first, so that a typo is refused before a command runs or a large file is read. */
export function requireGates({ expect = [], forbid = [] }: GateFlags): void {
  for (const [flag, filters] of Object.entries({ '--expect': expect, '--forbid': forbid })) {
    for (const filter of filters) {
      if (filter.trim() === '') throw new UserError(`${flag} needs a filter, such as "api == Produce"`);
      try {
        requireFilter(filter);
      } catch (error) {
        throw error instanceof UserError ? new UserError(`${flag}: ${error.message}`) : error;
      }
    }
  }
}

function matchesOf(capture: Capture, filter: string): { count: number; reason: string; unseen: string[] } {
  const { index } = capture;
  const search = new CaptureFilter(capture, { filter });
  let [count, first] = [0, -1];
  for (let row = 0; row < index.rows; row++) if (search.passes(row) && count++ === 0) first = row;
  if (count === 0) return { count, reason: 'no row matches', unseen: unsearchedClauses(search.unsearched) };
  const place = index.has(first, ROW.event)
    ? `an event of connection ${index.connection[first]}`
    : `frame ${index.frameId[first]}`;
  return {
    count,
    reason: `${counted(count, 'row matches', 'rows match')}, starting with ${place}`,
    unseen: [],
  };
}

/** That something is absent can be shown only of traffic that was read in full. */
function absence({ blindSpots }: Diagnosis, reason: string, unseen: string[] = []): Judgement {
  const spots = [...blindSpots.map(({ summary }) => summary), ...unseen].join('; ');
  if (spots === '') return { passed: true, reason };
  return { passed: false, reason: `${reason} in what Kaftap could read, but ${spots}` };
}

function judgeFindings(diagnosis: Diagnosis, least: Severity): Judgement {
  const found = diagnosis.findings.filter(({ severity }) => least === 'warning' || severity === 'error');
  if (found.length === 0)
    return absence(diagnosis, least === 'error' ? 'no error was found' : 'nothing was found');
  return { passed: false, reason: `found ${listed([...new Set(found.map(({ rule }) => rule))])}` };
}

/** One result for each gate that was asked for. */
export function judgeGates(capture: Capture, diagnosis: Diagnosis, flags: GateFlags): GateResult[] {
  const { failOn, expect = [], forbid = [] } = flags;
  const results: GateResult[] = [];
  if (failOn) results.push({ gate: 'fail-on', value: failOn, ...judgeFindings(diagnosis, failOn) });
  for (const value of expect) {
    const { count, reason, unseen } = matchesOf(capture, value);
    results.push({ gate: 'expect', value, passed: count > 0, reason: [reason, ...unseen].join('; ') });
  }
  for (const value of forbid) {
    const { count, reason, unseen } = matchesOf(capture, value);
    results.push({
      gate: 'forbid',
      value,
      ...(count > 0 ? { passed: false, reason } : absence(diagnosis, reason, unseen)),
    });
  }
  if (capture.diagnoser.requests.size > 0) return results;
  const reason = 'Kaftap read no Kafka traffic';
  return results.map((result) => ({
    ...result,
    passed: false,
    reason: result.passed ? reason : `${result.reason}; ${reason}`,
  }));
}

export function gateLine(result: GateResult, json: boolean): string {
  if (json) return jsonLine({ type: 'gate', ...result });
  const { gate, value, passed, reason } = result;
  const flag = `--${gate} ${gate === 'fail-on' ? value : `'${printable(value)}'`}`;
  return `${passed ? styled('green', 'Gate passed:') : styled('red', 'Gate failed:')} ${flag}: ${reason}.`;
}
