import { existsSync, realpathSync } from 'node:fs';
import { connectionIn, diff, type NamedSource } from '../../shared/diff/diff.ts';
import { closestWorking, mostRelevantConnection } from '../../shared/diff/pick.ts';
import type { DiffQuery } from '../../shared/diff/result.ts';
import { UserError } from '../../shared/user-error.ts';
import { diffJsonLines, diffLines } from './diff-lines.ts';
import { EXIT } from './exit.ts';
import type { KeyLogFlags } from './flags.ts';
import { loadCapture } from './load.ts';
import { print, printMessage } from './output.ts';

export interface DiffFlags extends KeyLogFlags {
  whole?: boolean;
  strict?: boolean;
  versions?: boolean;
  json?: boolean;
}

interface Operand {
  path: string;
  connection?: number;
  frame?: number;
}

type Side = Operand & NamedSource;

/** A file's own name may hold # or @. */
function parseOperand(text: string): Operand {
  const [, path, sign, number = ''] = /^(.+)([#@])([^#@]*)$/s.exec(text) ?? [];
  if (path === undefined || existsSync(text)) return { path: text };
  if (/^\d{1,10}$/.test(number)) return { path, [sign === '#' ? 'connection' : 'frame']: Number(number) };
  if (!existsSync(path)) return { path: text };
  throw new UserError(
    `"${sign}${number}" names no ${sign === '#' ? 'connection' : 'frame'}: use a number, as in ${path}${sign}1`,
  );
}

/** A file is read once, however its path is spelled, as secrets can be compared only within one reading. */
async function load(one: Operand, other: Operand, flags: DiffFlags): Promise<[Side, Side]> {
  const first = await loadCapture(one.path, flags);
  const same = existsSync(other.path) && realpathSync(one.path) === realpathSync(other.path);
  const second = same ? first : await loadCapture(other.path, flags);
  return [
    { ...one, source: first, name: one.path },
    { ...other, source: second, name: other.path },
  ];
}

function connectionOf({ connection, source, name }: Side, versions = false): number {
  if (connection !== undefined) return connection;
  const history = versions
    ? source.diagnoser.outcomes().find((each) => each.history.versions)?.history
    : mostRelevantConnection(source);
  if (history) return history.connection;
  throw new UserError(versions ? `No broker lists its versions in ${name}` : `${name} holds no connection`);
}

function queryOf(left: Side, right: Side, alone: boolean, flags: DiffFlags): DiffQuery {
  if (left.frame !== undefined && right.frame !== undefined)
    return { kind: 'frames', left: { id: left.frame }, right: { id: right.frame, forwarded: alone } };
  const id = connectionOf(right, flags.versions);
  if (!alone) {
    const kind = flags.versions ? 'versions' : 'connections';
    return { kind, left: { id: connectionOf(left, flags.versions) }, right: { id } };
  }
  const working = closestWorking(connectionIn(right, id), right.source);
  if (!working)
    throw new UserError(
      `${right.name} holds no working login to compare connection ${id} with: name a second capture`,
    );
  return { kind: 'connections', left: { id: working.history.connection }, right: { id } };
}

export async function diffFiles(first: string, second: string | undefined, flags: DiffFlags): Promise<void> {
  const [one, other] = [parseOperand(first), parseOperand(second ?? first)];
  if ((one.frame === undefined) !== (other.frame === undefined))
    throw new UserError('A frame compares only with a frame: give FILE@FRAME on both sides');
  if (one.frame !== undefined && (flags.versions || flags.whole))
    throw new UserError(`--${flags.versions ? 'versions' : 'whole'} is for connections, not frames`);
  if (flags.versions && second === undefined)
    throw new UserError('--versions compares two brokers: name a second capture or connection');
  const [left, right] = await load(one, other, flags);
  const query = queryOf(left, right, second === undefined, flags);
  const wholeCaptures = left.source !== right.source && (left.connection ?? right.connection) === undefined;
  const result = diff({ ...query, strict: flags.strict, whole: flags.whole }, left, right, wholeCaptures);
  if (result.differences > 0) process.exitCode = EXIT.found;
  if (flags.json) printMessage(`${result.left.title} against ${result.right.title}`);
  await print(flags.json ? diffJsonLines(result) : diffLines(result, left.name, right.name));
  result.notes.forEach(printMessage);
}
