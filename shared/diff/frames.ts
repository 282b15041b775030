import { decodeFrame } from '../capture/decode.ts';
import { LABEL, type RecordedFrame } from '../capture/frame.ts';
import { summarise } from '../describe/summary.ts';
import { counted } from '../format.ts';
import { API } from '../protocol/api-keys.ts';
import { apiName } from '../protocol/schemas.ts';
import { type Content, FieldComparer } from './fields.ts';
import type { Diff, DiffCell, DiffField, DiffStep } from './result.ts';
import type { DiffSource } from './source.ts';
import { compareTokens } from './tokens.ts';

export interface FrameSide {
  source: DiffSource;
  frame: RecordedFrame;
  forwarded?: boolean;
}

function bytesOf({ frame, forwarded }: FrameSide): Uint8Array {
  return (forwarded && frame.forwarded) || frame.bytes;
}

export function framingOf({ labels, version }: RecordedFrame): string {
  return labels & LABEL['raw-sasl'] ? 'legacy raw' : `SaslAuthenticate v${version}`;
}

function isLost({ frame }: FrameSide): boolean {
  return (frame.labels & LABEL['not-kept']) !== 0;
}

export function bodyOf(side: FrameSide): Content {
  const { body, layout, trailing, problem } = decodeFrame(side.frame, bytesOf(side));
  const unread = problem ? bytesOf(side).subarray(side.frame.notes?.readable ?? 0) : trailing;
  return {
    struct: { ...body, Problem: problem, Undecoded: unread.length > 0 ? unread : undefined },
    layout: layout?.body,
    topics: side.source.topics,
    hidden: (side.frame.labels & (LABEL.masked | LABEL['records-dropped'])) !== 0,
    lost: isLost(side),
  };
}

/** Without `withHeader`, just what is known of a frame whose bytes were not kept. */
function headOf(side: FrameSide, withHeader: boolean): Content {
  const { frame } = side;
  const { RequestApiKey, RequestApiVersion, ...header } = decodeFrame(frame, bytesOf(side)).header;
  const form =
    frame.apiKey === API.SaslAuthenticate
      ? {
          Framing: framingOf(frame),
          Mechanism: frame.notes?.sasl?.mechanism,
          SeenToken: frame.notes?.sasl?.step,
        }
      : { Version: frame.version };
  return {
    struct: { Api: apiName(frame.apiKey), Direction: frame.direction, ...form, ...(withHeader && header) },
  };
}

export function compareFrames(left: FrameSide, right: FrameSide, strict = false): Diff {
  const comparer = new FieldComparer(strict);
  const oneCapture = left.source === right.source;
  const kept = !isLost(left) && !isLost(right);
  const step = (name: string, text: (side: FrameSide) => string, fields: DiffField[]): DiffStep => {
    const cell = (side: FrameSide): DiffCell => ({
      text: text(side),
      tone: 'plain',
      row: side.source.index.rowOfFrame(side.frame.id),
    });
    return { name, left: cell(left), right: cell(right), own: 'same', parts: false, fields };
  };
  const steps = [
    step(
      'Header',
      ({ frame }) => `${apiName(frame.apiKey)} ${frame.direction}`,
      comparer.compare(headOf(left, kept), headOf(right, kept), (path) => path === 'CorrelationId'),
    ),
    step(
      'Body',
      (side) => summarise(side.frame, decodeFrame(side.frame, bytesOf(side)), side.source.topics),
      left.frame.notes?.sasl && right.frame.notes?.sasl
        ? compareTokens(comparer, left.frame, right.frame, { oneCapture, bothWorked: false })
        : comparer.compare(bodyOf(left), bodyOf(right), () => false),
    ),
  ];
  if (oneCapture && left.frame.id === right.frame.id) {
    const reasons = new Map(left.frame.notes?.changes?.map(({ path, reason }) => [path, reason]));
    for (const field of steps.flatMap(({ fields }) => fields))
      if (field.state === 'different') field.note = reasons.get(field.path);
  }
  const heading = ({ frame, forwarded }: FrameSide): Diff['left'] => ({
    title: `Frame ${frame.id}${frame.forwarded ? ` as ${forwarded ? 'forwarded' : 'received'}` : ''}`,
    outcome: null,
  });
  const unkept = [left, right]
    .filter(isLost)
    .map(
      ({ frame }) =>
        `Frame ${frame.id} was not kept, so its ${counted(frame.size, 'byte')} are not compared.`,
    );
  return {
    left: heading(left),
    right: heading(right),
    steps,
    differences: comparer.differences,
    notes: [...unkept, ...comparer.notes],
  };
}
