// Compares two connections, two frames, or two brokers' API versions, for the window and the command line.
// A connection becomes a *timeline* of *steps*: a request with its response, a SASL token, or an event. The two
// timelines are aligned, and paired steps are compared field by field. A request is *ordinary* if it is neither
// ApiVersions nor part of a login. A difference is *ignored* if any two working logins would show it, as with a nonce.

import type { BlindSpot } from '../diagnosis/findings.ts';
import { printable } from '../format.ts';
import { UserError } from '../user-error.ts';
import { compareConnections } from './connections.ts';
import { compareFindings } from './findings.ts';
import { compareFrames, type FrameSide } from './frames.ts';
import type { Diff, DiffQuery, DiffSide } from './result.ts';
import type { Connection, DiffSource } from './source.ts';
import { compareVersions } from './versions.ts';

export interface NamedSource {
  source: DiffSource;
  /** The capture's name, as error messages give it. */
  name: string;
}

export function connectionIn({ source, name }: NamedSource, id: number): Connection {
  const history = source.history(id);
  if (!history) throw new UserError(`There is no connection ${id} in ${name}`);
  return { source, history };
}

function frameIn({ source, name }: NamedSource, { id, forwarded }: DiffSide): FrameSide {
  const frame = source.frameAt(source.index.rowOfFrame(id));
  if (!frame) throw new UserError(`There is no frame ${id} in ${name}`);
  return { source, frame, forwarded };
}

/** With `wholeCaptures`, the findings of both captures are compared, and otherwise those of the two connections. */
export function diff(
  query: DiffQuery,
  left: NamedSource,
  right: NamedSource,
  wholeCaptures: boolean = left.source !== right.source,
): Diff {
  if (query.kind === 'frames')
    return compareFrames(frameIn(left, query.left), frameIn(right, query.right), query.strict);
  const [one, other] = [connectionIn(left, query.left.id), connectionIn(right, query.right.id)];
  const result =
    query.kind === 'versions' ? compareVersions(one, other) : compareConnections(one, other, query);
  const findings =
    query.kind === 'connections' &&
    compareFindings(
      { ...one, outcome: result.left.outcome },
      { ...other, outcome: result.right.outcome },
      wholeCaptures,
    );
  if (findings) {
    result.steps.push(findings);
    result.differences += findings.fields.length;
  }
  const sides: [NamedSource, number[]][] =
    left.source === right.source
      ? [[left, [query.left.id, query.right.id]]]
      : [
          [left, [query.left.id]],
          [right, [query.right.id]],
        ];
  const blindSpots: BlindSpot[] = [];
  for (const [{ source, name }, connections] of sides) {
    const spots = source.diagnoser.blindSpots.list(
      wholeCaptures && query.kind === 'connections' ? undefined : new Set(connections),
    );
    if (spots.length === 0) continue;
    blindSpots.push(...spots);
    const reasons = spots.map(({ summary }) => summary).join('; ');
    result.notes.push(`A difference could be hidden in ${printable(name)}: ${reasons}.`);
  }
  return blindSpots.length > 0 ? { ...result, blindSpots } : result;
}
