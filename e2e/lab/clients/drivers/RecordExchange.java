import java.time.Duration;
import java.util.*;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.serialization.*;

/** See record-exchange.ts. */
public class RecordExchange {
    static byte[] bytes(String hex) {
        return hex.equals("null") ? null : HexFormat.of().parseHex(hex);
    }

    public static void main(String[] arguments) throws Exception {
        String bootstrap = arguments[0], topic = arguments[1];
        List<String> lines = new String(System.in.readAllBytes()).lines().toList();
        String[] codecs = arguments[2].split(",");
        for (String codec : codecs) {
            Map<String, Object> settings = Map.of("bootstrap.servers", bootstrap, "compression.type", codec,
                "linger.ms", 10_000, "batch.size", 500_000);
            try (var producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
                for (String line : lines) {
                    String[] parts = line.split(",", -1);
                    var record = new ProducerRecord<>(topic, 0, Long.valueOf(parts[0]), bytes(parts[1]), bytes(parts[2]));
                    for (int at = 3; at < parts.length; at += 2) record.headers().add(parts[at], bytes(parts[at + 1]));
                    producer.send(record);
                }
                producer.flush();
            }
        }
        Map<String, Object> settings = Map.of("bootstrap.servers", bootstrap, "group.id", topic,
            "auto.offset.reset", "earliest", "max.partition.fetch.bytes", arguments[3]);
        try (var consumer = new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer());
             var admin = Admin.create(Map.of("bootstrap.servers", bootstrap))) {
            consumer.subscribe(List.of(topic));
            for (int left = lines.size() * codecs.length; left > 0; ) left -= consumer.poll(Duration.ofMillis(100)).count();
            admin.describeClassicGroups(List.of(topic)).all().get();
        }
    }
}
