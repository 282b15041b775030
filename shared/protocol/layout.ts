export type Direction = 'request' | 'response';

export const PRIMITIVES = [
  'bool',
  'int8',
  'int16',
  'uint16',
  'int32',
  'uint32',
  'int64',
  'float64',
  'uuid',
  'string',
  'bytes',
  'records',
] as const;

export type Primitive = (typeof PRIMITIVES)[number];

/** One field as it is in one version of a message. */
export interface Field {
  name: string;
  /** The type of the value or, for an array, of its items. */
  type: Primitive | 'struct';
  array: boolean;
  nullable: boolean;
  /** Lengths are varints, as in flexible versions. */
  compact: boolean;
  /** -1 unless the field is tagged. */
  tag: number;
  /** Kafka's `entityType`: `topicName`, `groupId`, `brokerId`, … */
  entity: string | undefined;
  /** Kafka's `mapKey`: the field tells an array's items apart. */
  key: boolean;
  errorCode: boolean;
  struct: StructLayout | undefined;
}

export interface StructLayout {
  fields: Field[];
  tagged: Field[];
  /** A tagged-field section ends the struct. */
  flexible: boolean;
}

/** One version of one direction of one API. */
export interface Layout {
  apiKey: number;
  api: string;
  version: number;
  direction: Direction;
  header: StructLayout;
  body: StructLayout;
}
