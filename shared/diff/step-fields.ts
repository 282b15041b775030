// The fields of two steps that were paired, and which of their differences mean nothing.

import type { RecordedFrame } from '../capture/frame.ts';
import { API } from '../protocol/api-keys.ts';
import type { Content, FieldComparer } from './fields.ts';
import { bodyOf, framingOf } from './frames.ts';
import type { DiffField } from './result.ts';
import type { Connection } from './source.ts';
import type { Step } from './steps.ts';
import { compareTokens } from './tokens.ts';

type Exchange = Extract<Step, { kind: 'exchange' }>;

export interface Comparison {
  comparer: FieldComparer;
  left: Connection;
  right: Connection;
  bothWorked: boolean;
  /** Both worked, and the comparison ends with the login: what the client does next is beside the point. */
  loginsOnly: boolean;
}

const ALWAYS_DIFFERS =
  /(^|\.)(Port|ControllerId|ThrottleTimeMs|FinalizedFeaturesEpoch|ClientInstanceId|\w*Timestamp(Ms)?|LogAppendTimeMs)$/;
/** KIP-1242: a client names the cluster and the node that it expects, except to its bootstrap address. */
const EXPECTED_NODE = /^(ClusterId|NodeId)$/;
/** The fields of a response that describe the cluster, and so do not depend on what the client asked. */
const OF_THE_CLUSTER = /^(ClusterId|Brokers)\b/;
const OF_ONE_BROKER = /^(ServerName|Subject)$/;

function responseOf({ source }: Connection, frame: RecordedFrame): Content {
  const content = bodyOf({ source, frame });
  // Kaftap's address rewrites are the same for every client, so only its version caps are compared: they change
  // what a client does.
  const changes = frame.apiKey === API.ApiVersions ? (frame.notes?.changes ?? []) : [];
  for (const { path, to } of changes) content.struct[`Forwarded.${path}`] = to ?? 'hidden';
  return content;
}

function compareExchanges(comparison: Comparison, one: Exchange, other: Exchange): DiffField[] {
  const { comparer, left, right, loginsOnly } = comparison;
  const { apiKey } = one.request;
  if (apiKey !== other.request.apiKey)
    return comparer.compare({ struct: { Api: one.name } }, { struct: { Api: other.name } }, () => loginsOnly);

  const incidental = one.ordinary && loginsOnly;
  // kafka-python probes with Metadata v0, on its first connection only.
  const probe =
    incidental && apiKey === API.Metadata && (one.request.version === 0 || other.request.version === 0);
  const version = ({ request }: Exchange): Content => ({ struct: { Version: request.version } });
  const fields = [
    ...comparer.compare(version(one), version(other), () => probe),
    ...comparer.compare(
      bodyOf({ source: left.source, frame: one.request }),
      bodyOf({ source: right.source, frame: other.request }),
      (path) =>
        incidental || ALWAYS_DIFFERS.test(path) || (apiKey === API.ApiVersions && EXPECTED_NODE.test(path)),
      'request',
    ),
  ];
  if (!one.response || !other.response) return fields;
  return fields.concat(
    comparer.compare(
      responseOf(left, one.response),
      responseOf(right, other.response),
      (path) => probe || ALWAYS_DIFFERS.test(path) || (incidental && !OF_THE_CLUSTER.test(path)),
      'response',
    ),
  );
}

/** The framing is that of the whole login, so only its `firstToken` shows it. */
export function compareSteps(
  comparison: Comparison,
  one: Step,
  other: Step,
  firstToken: boolean,
): DiffField[] {
  const { comparer, left, right, bothWorked } = comparison;
  if (one.kind === 'exchange' && other.kind === 'exchange') return compareExchanges(comparison, one, other);
  if (one.kind === 'event' && other.kind === 'event')
    return comparer.compare(
      { struct: one.facts },
      { struct: other.facts },
      (path) => bothWorked && OF_ONE_BROKER.test(path),
    );
  if (one.kind !== 'token' || other.kind !== 'token') return [];
  const framing = (frame: RecordedFrame): Content => ({
    struct: firstToken ? { Framing: framingOf(frame) } : {},
  });
  return [
    ...comparer.compare(framing(one.frame), framing(other.frame), () => false),
    ...compareTokens(comparer, one.frame, other.frame, {
      oneCapture: left.source === right.source,
      bothWorked,
    }),
  ];
}
