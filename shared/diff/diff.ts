// The one way in, for the window and the command line alike.
import type { Diff, DiffQuery, DiffSide } from '../api/diff.ts';
import { UserError } from '../user-error.ts';
import { compareConnections } from './connections.ts';
import { compareFrames, type FrameSide } from './frames.ts';
import type { Connection, DiffSource } from './source.ts';
import { compareVersions } from './versions.ts';

export interface NamedSource {
  source: DiffSource;
  /** For messages. */
  name: string;
}

export function connectionIn({ source, name }: NamedSource, id: number): Connection {
  const story = source.story(id);
  if (!story) throw new UserError(`There is no connection ${id} in ${name}`);
  return { source, story };
}

function frameIn({ source, name }: NamedSource, { id, forwarded }: DiffSide): FrameSide {
  const frame = source.frameAt(source.index.rowOfFrame(id));
  if (!frame) throw new UserError(`There is no frame ${id} in ${name}`);
  return { source, frame, forwarded };
}

export function diff(query: DiffQuery, left: NamedSource, right: NamedSource): Diff {
  if (query.kind === 'frames')
    return compareFrames(frameIn(left, query.left), frameIn(right, query.right), query.strict);
  const [one, other] = [connectionIn(left, query.left.id), connectionIn(right, query.right.id)];
  return query.kind === 'versions' ? compareVersions(one, other) : compareConnections(one, other, query);
}
