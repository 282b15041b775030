// Magic 0 and 1, as Kafka's LegacyRecord and AbstractLegacyRecordBatch lay them out.
import crc32 from 'crc-32';
import { int32At } from '../bytes.ts';
import { Cursor } from '../protocol/cursor.ts';
import {
  type BatchHeader,
  CODECS,
  corrupt,
  type Format,
  type KafkaRecord,
  LOG_OVERHEAD,
  MAGIC_AT,
  type RecordCursor,
  spanOf,
  timestampOf,
  verify,
} from './batch.ts';

function readHeader(entry: Uint8Array): BatchHeader {
  const cursor = new Cursor(entry, MAGIC_AT);
  const [magic, attributes] = [cursor.int8(), cursor.int8()];
  return {
    magic,
    codec: CODECS[attributes & 7] ?? null,
    offset: new Cursor(entry, 0).int64(),
    logAppendTime: magic === 1 && (attributes & 8) !== 0,
    transactional: false,
    control: false,
    producer: null,
  };
}

function readMessage(entry: Uint8Array, { magic, offset }: BatchHeader): KafkaRecord {
  verify('The checksum', int32At(entry, LOG_OVERHEAD), crc32.buf(entry.subarray(MAGIC_AT)));
  const cursor = new Cursor(entry, MAGIC_AT + 2);
  const bytes = (): Uint8Array | null => {
    const length = cursor.length(false, false);
    return length < 0 ? null : cursor.take(length);
  };
  const timestamp = magic === 1 ? timestampOf(cursor.int64()) : null;
  return { offset, timestamp, key: bytes(), value: bytes(), headers: [] };
}

function* entriesOf(messageSet: Uint8Array): Generator<Uint8Array> {
  for (const cursor = new Cursor(messageSet, 0); cursor.at < cursor.end; ) {
    const start = cursor.skip(8);
    cursor.skip(Math.max(0, cursor.length(false, false)));
    yield messageSet.subarray(start, cursor.at);
  }
}

/** Magic 1 numbers inner messages from 0, and its wrapper has the last one's true offset (KIP-31). */
function offsetBase(wrapper: BatchHeader, messageSet: Uint8Array): bigint {
  // Some versions of librdkafka give a wrapper the offset 0, whatever it holds.
  if (wrapper.magic === 0 || wrapper.offset === 0n) return 0n;
  let last = messageSet;
  for (const entry of entriesOf(messageSet)) last = entry;
  return wrapper.offset - new Cursor(last, 0).int64();
}

class MessageCursor implements RecordCursor {
  key = spanOf(null);
  value = spanOf(null);

  private readonly messages: Iterator<KafkaRecord>;
  private message: KafkaRecord = { offset: 0n, timestamp: null, key: null, value: null, headers: [] };

  constructor(messages: Iterator<KafkaRecord>) {
    this.messages = messages;
  }

  next(): boolean {
    const step = this.messages.next();
    if (step.done) return false;
    this.message = step.value;
    this.key = spanOf(step.value.key);
    this.value = spanOf(step.value.value);
    return true;
  }

  offset(): bigint {
    return this.message.offset;
  }

  hasHeader(): boolean {
    return false;
  }

  record(): KafkaRecord {
    return this.message;
  }
}

export const MESSAGE_SET: Format = {
  header: readHeader,

  open(entry, header, decompress) {
    const message = readMessage(entry, header);
    const codec = header.codec ?? corrupt('The compression codec is unknown');
    if (codec === 'none') return () => new MessageCursor([message].values());
    const compressed = message.value ?? corrupt('A compressed message has no value');
    const messageSet = decompress(codec, compressed, header.magic);
    const base = offsetBase(header, messageSet);
    function* messages(): Generator<KafkaRecord> {
      for (const innerEntry of entriesOf(messageSet)) {
        const inner = readHeader(innerEntry);
        if (inner.magic !== header.magic) corrupt('A compressed message holds one of another format');
        if (inner.codec !== 'none') corrupt('A compressed message holds another');
        const record = readMessage(innerEntry, inner);
        record.offset += base;
        if (header.logAppendTime) record.timestamp = message.timestamp;
        yield record;
      }
    }
    return () => new MessageCursor(messages());
  },
};
