// Rewrites frames and events with the short forms of user names. Hosts and topics are the cluster's names, and stay.

import { fromUtf8, toBinaryText, toUtf8 } from '../bytes.ts';
import { decodeFrame } from '../capture/decode.ts';
import type { CaptureEvent } from '../capture/events.ts';
import { type Frame, LABEL } from '../capture/frame.ts';
import type { Json, JsonObject, SaslFacts } from '../capture/sasl-facts.ts';
import { FAMILIES } from '../clients/families.ts';
import { MAX_LOGIN_FRAME_BYTES } from '../limits.ts';
import type { Range } from '../masking/mask.ts';
import type { Field, StructLayout } from '../protocol/layout.ts';
import type { Span, Spans } from '../protocol/reader.ts';
import { CLIENT_ID_AT, headerEnd } from '../protocol/request-head.ts';
import { asBytes, type Struct, type Value } from '../protocol/value.ts';
import { walkStructs } from '../protocol/walk.ts';
import { writeMessage } from '../protocol/writer.ts';
import { mechanismOf, stepOf } from '../sasl/mechanisms.ts';
import { isVocabulary } from './scrub-message.ts';
import { ifPresent } from './scrubber.ts';
import type { ShortNames } from './short-names.ts';
import { isPublic, type Kind } from './stand-ins.ts';

const CLUSTER_FIELDS = /^(\w*Host\w*|\w*Rack\w*|ClusterId)$/;

function shortenClientId(id: string, names: ShortNames): string {
  if (isPublic('client', id)) return id;
  const mark = FAMILIES.map(({ clientIdMark }) => clientIdMark?.exec(id)).find(Boolean);
  if (!mark) return names.text(id);
  return names.text(id.slice(0, mark.index)) + mark[0] + names.text(id.slice(mark.index + mark[0].length));
}

export function shortenName(kind: Kind, name: string, names: ShortNames): string {
  if (kind === 'host' || kind === 'topic') return name;
  return kind === 'client' ? shortenClientId(name, names) : names.text(name);
}

function shortenValue(field: Field, value: Value, names: ShortNames): Value {
  if (Array.isArray(value)) {
    const items = value.map((item) => shortenValue(field, item, names));
    return items.some((item, at) => item !== value[at]) ? items : value;
  }
  if (typeof value !== 'string' || isVocabulary(field.name, value)) return value;
  return field.name === 'ClientId' ? shortenClientId(value, names) : names.text(value);
}

/** Edits `message` in place, and returns whether it did. */
function shortenStrings(message: Struct, layout: StructLayout, names: ShortNames): boolean {
  let changed = false;
  walkStructs(message, layout, (struct, { fields, tagged }) => {
    for (const field of [...fields, ...tagged]) {
      const value = struct[field.name];
      if (field.type !== 'string' || !value || field.entity === 'topicName') continue;
      if (CLUSTER_FIELDS.test(field.name)) continue;
      const short = shortenValue(field, value, names);
      if (short === value) continue;
      struct[field.name] = short;
      changed = true;
    }
  });
  return changed;
}

/** The same array if it holds no name. */
function shortenToken(token: Uint8Array, facts: SaslFacts | undefined, names: ShortNames): Uint8Array {
  const text = fromUtf8(token);
  const typed = stepOf(facts).names;
  let shortened = text;
  if (facts && typed) shortened = typed.shorten(text, facts, (name) => names.name(name));
  else if (!facts || !mechanismOf(facts)?.namesInOneToken) shortened = names.text(text);
  return shortened === text ? token : toUtf8(shortened);
}

function shortenJson(value: Json, names: ShortNames): Json {
  if (Array.isArray(value)) return value.map((item) => shortenJson(item, names));
  if (typeof value === 'string') return names.text(value);
  return value && typeof value === 'object' ? shortenMembers(value, names) : value;
}

function shortenMembers(object: JsonObject, names: ShortNames): JsonObject {
  return Object.fromEntries(Object.entries(object).map(([key, value]) => [key, shortenJson(value, names)]));
}

function shortenFacts(facts: SaslFacts, names: ShortNames): SaslFacts {
  const name = (text: string): string => names.name(text);
  const members = (object: JsonObject): JsonObject => shortenMembers(object, names);
  return {
    ...facts,
    user: ifPresent(facts.user, name),
    authorizationId: ifPresent(facts.authorizationId, name),
    tokenId: ifPresent(facts.tokenId, name),
    extensions: ifPresent(facts.extensions, (extensions) =>
      Object.fromEntries(Object.entries(extensions).map(([key, value]) => [key, names.text(value)])),
    ),
    claims: ifPresent(facts.claims, members),
    reply: ifPresent(facts.reply, members),
  };
}

function leavesOf(frame: Frame, bytes: Uint8Array): Range[] {
  const spans: Spans = { header: [], body: [] };
  const { trailing } = decodeFrame(frame, bytes, spans);
  const leaves = ({ children, contentStart, end }: Span): Range[] =>
    children.length > 0 ? children.flatMap(leaves) : [[contentStart, end]];
  return [
    ...[...spans.header, ...spans.body].flatMap(leaves),
    [bytes.length - trailing.length, bytes.length],
  ];
}

/** Finds the asterisks again in each value that had a mask, as values have moved. */
function movedMasks(frame: Frame, bytes: Uint8Array, masks: Range[]): Range[] {
  const before = leavesOf(frame, frame.bytes);
  return leavesOf(frame, bytes).flatMap(([start, end], at) => {
    const [oldStart = 0, oldEnd = 0] = before[at] ?? [];
    if (!masks.some(([from, to]) => from < oldEnd && to > oldStart)) return [];
    const runs = [...toBinaryText(bytes.subarray(start, end)).matchAll(/\*+/g)];
    return runs.map(({ index, 0: run }): Range => [start + index, start + index + run.length]);
  });
}

/** Undefined if the frame cannot be decoded, and the same array if it holds no name. */
function shortenMessage(frame: Frame, bytes: Uint8Array, names: ShortNames): Uint8Array | undefined {
  const { layout, header, body, trailing, problem } = decodeFrame(frame, bytes);
  if (!layout || problem) return undefined;
  const token = asBytes(body.AuthBytes);
  const short = token && shortenToken(token, frame.notes?.sasl, names);
  if (frame.labels & LABEL['raw-sasl'])
    return short === token ? bytes : writeMessage({ header, body: {}, trailing: short }, layout);
  if (short) body.AuthBytes = short;
  const edits = [shortenStrings(header, layout.header, names), shortenStrings(body, layout.body, names)];
  return short !== token || edits.includes(true) ? writeMessage({ header, body, trailing }, layout) : bytes;
}

/** Of a damaged frame that holds a name, only the header stays, so that the frame keeps its client id. */
function shortenUndecoded(frame: Frame, names: ShortNames): Frame {
  const readable = frame.bytes.subarray(0, frame.notes?.readable);
  const text = fromUtf8(frame.bytes.subarray(0, MAX_LOGIN_FRAME_BYTES));
  if (names.text(text) === text) return frame;
  const end = frame.direction === 'request' && !frame.notes?.foreign ? headerEnd(readable) : -1;
  const id = toUtf8(shortenClientId(fromUtf8(readable.subarray(CLIENT_ID_AT + 2, Math.max(0, end))), names));
  const bytes =
    end > CLIENT_ID_AT + 2
      ? Uint8Array.from([...readable.subarray(0, CLIENT_ID_AT), id.length >> 8, id.length, ...id])
      : readable.subarray(0, 0);
  const { labels, problem = 'The frame cannot be decoded' } = decodeFrame(frame);
  return {
    ...frame,
    bytes,
    forwarded: undefined,
    labels: labels | LABEL['not-kept'],
    notes: { ...frame.notes, problem, readable: bytes.length, masks: undefined },
  };
}

/** `size` stays that of the frame on the wire. */
export function shortenFrame(frame: Frame, names: ShortNames): Frame {
  const bytes = shortenMessage(frame, frame.bytes, names);
  const shortened = bytes ? { ...frame, bytes } : shortenUndecoded(frame, names);
  const forwarded = ifPresent(shortened.forwarded, (sent) => shortenMessage(frame, sent, names) ?? sent);
  const notes = shortened.notes && { ...shortened.notes };
  if (notes?.masks && bytes && bytes !== frame.bytes) notes.masks = movedMasks(frame, bytes, notes.masks);
  if (notes?.sasl) {
    const { user, authorizationId } = notes.sasl;
    notes.sasl = shortenFacts(notes.sasl, names);
    if (notes.sasl.user !== user || notes.sasl.authorizationId !== authorizationId)
      notes.renamed = 'shortened';
  }
  return { ...shortened, forwarded, notes };
}

export function shortenEvent(event: CaptureEvent, names: ShortNames): CaptureEvent {
  if (event.type === 'close')
    return { ...event, reason: ifPresent(event.reason, (text) => names.text(text)) };
  if (event.type !== 'tls') return event;
  const chain = event.chain?.map((certificate) => ({
    ...certificate,
    subject: names.text(certificate.subject),
    issuer: names.text(certificate.issuer),
  }));
  return { ...event, chain };
}
