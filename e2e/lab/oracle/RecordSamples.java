import java.nio.ByteBuffer;
import java.nio.charset.StandardCharsets;
import java.util.Base64;
import java.util.Random;
import org.apache.kafka.common.compress.Compression;
import org.apache.kafka.common.header.Header;
import org.apache.kafka.common.header.internals.RecordHeader;
import org.apache.kafka.common.record.TimestampType;
import org.apache.kafka.common.record.internal.CompressionType;
import org.apache.kafka.common.record.internal.ControlRecordType;
import org.apache.kafka.common.record.internal.EndTransactionMarker;
import org.apache.kafka.common.record.internal.MemoryRecords;
import org.apache.kafka.common.record.internal.MemoryRecordsBuilder;
import org.apache.kafka.common.record.internal.Record;

/** Has Kafka write records in every format and codec, and prints each with what Kafka reads back. */
public class RecordSamples {
  static final long TIME = 1_767_607_200_000L;

  static byte[] bytes(String text) {
    return text.getBytes(StandardCharsets.UTF_8);
  }

  static String json(ByteBuffer buffer) {
    if (buffer == null) return "null";
    return '"' + StandardCharsets.US_ASCII.decode(Base64.getEncoder().encode(buffer.duplicate())).toString() + '"';
  }

  static void print(String name, MemoryRecords records) {
    var read = new StringBuilder();
    for (Record record : records.records()) {
      var headers = new StringBuilder();
      for (Header header : record.headers()) {
        var value = header.value() == null ? null : ByteBuffer.wrap(header.value());
        headers.append("%s{\"key\":\"%s\",\"value\":%s}".formatted(headers.isEmpty() ? "" : ",", header.key(), json(value)));
      }
      read.append("%s{\"offset\":\"%d\",\"timestamp\":%s,\"key\":%s,\"value\":%s,\"headers\":[%s]}".formatted(
          read.isEmpty() ? "" : ",", record.offset(), record.timestamp() < 0 ? null : record.timestamp(),
          json(record.key()), json(record.value()), headers));
    }
    System.out.printf("{\"name\":\"%s\",\"bytes\":%s,\"records\":[%s]}%n", name, json(records.buffer()), read);
  }

  static MemoryRecords write(byte magic, CompressionType codec, TimestampType times, int repeats) {
    long base = 5_000_000_000L;
    MemoryRecordsBuilder builder = MemoryRecords.builder(ByteBuffer.allocate(1024), magic,
        Compression.of(codec).build(), times, base, times == TimestampType.LOG_APPEND_TIME ? TIME + 999 : -1);
    Header[] none = {};
    Header[] headers = {new RecordHeader("trace", bytes("é")), new RecordHeader("empty", null)};
    byte[] noise = new byte[200];
    new Random(1).nextBytes(noise);
    builder.appendWithOffset(base, TIME, bytes("order-1"), bytes("{\"total\":12}".repeat(repeats)), magic == 2 ? headers : none);
    builder.appendWithOffset(base + 1, TIME - 70_000, null, noise, none);
    // A gap, as compaction leaves, then a tombstone.
    builder.appendWithOffset(base + 4, TIME + 5, new byte[0], null, none);
    return builder.build();
  }

  public static void main(String[] args) {
    for (byte magic = 0; magic <= 2; magic++) {
      for (CompressionType codec : CompressionType.values()) {
        if (codec == CompressionType.ZSTD && magic < 2) continue;
        String name = "v" + magic + " " + codec.name;
        print(name, write(magic, codec, TimestampType.CREATE_TIME, 20));
        if (magic > 0) print(name + " append-time", write(magic, codec, TimestampType.LOG_APPEND_TIME, 20));
        if (codec != CompressionType.NONE) print(name + " many-blocks", write(magic, codec, TimestampType.CREATE_TIME, 25_000));
      }
    }
    for (ControlRecordType type : new ControlRecordType[] {ControlRecordType.ABORT, ControlRecordType.COMMIT}) {
      print(type.name().toLowerCase(),
          MemoryRecords.withEndTransactionMarker(7, TIME, 0, 42, (short) 3, new EndTransactionMarker(type, 9)));
    }
  }
}
