// The control records by which a broker ends a transaction or marks its own log.
import { int16At, int32At } from '../bytes.ts';
import type { KafkaRecord } from './batch.ts';

/** From Kafka's ControlRecordType. */
const CONTROL_TYPES = [
  'abort',
  'commit',
  'leader-change',
  'snapshot-header',
  'snapshot-footer',
  'kraft-version',
  'kraft-voters',
];

export interface Marker {
  type: string;
  /** Only on the marker that ends a transaction. */
  coordinatorEpoch?: number;
}

/** What a record of a control batch says. */
export function markerOf({ key, value }: KafkaRecord): Marker {
  const code = key && key.length >= 4 ? int16At(key, 2) : -1;
  const type = CONTROL_TYPES[code] ?? 'unknown';
  const ends = (type === 'abort' || type === 'commit') && value && value.length >= 6;
  return ends ? { type, coordinatorEpoch: int32At(value, 2) } : { type };
}

export function markerText({ type, coordinatorEpoch }: Marker): string {
  return coordinatorEpoch === undefined
    ? `control record: ${type}`
    : `transaction ${type} marker, coordinator epoch ${coordinatorEpoch}`;
}
