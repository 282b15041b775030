import java.io.File;
import java.io.FileInputStream;
import java.io.InputStream;
import java.time.Duration;
import java.util.Collections;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/**
 * A program that knows nothing of Kaftap, for Java 8 and clients from 2.0 on. It produces to an empty topic and reads
 * every record back. The arguments are a properties file, the topic and, to produce until it appears, a stop file.
 */
public class Billing {
    public static void main(String[] arguments) throws Exception {
        Properties settings = new Properties();
        try (InputStream file = new FileInputStream(arguments[0])) {
            settings.load(file);
        }
        String topic = arguments[1];
        File stop = arguments.length > 2 ? new File(arguments[2]) : null;
        String padding = new String(new char[Integer.getInteger("padding", 0)]).replace('\0', ' ');
        int count = 0;
        try (KafkaProducer<String, String> producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            while (stop == null ? count < 3 : !stop.exists()) {
                producer.send(new ProducerRecord<>(topic, "invoice-" + count + padding)).get();
                System.out.println("sent " + count++);
                if (stop != null) Thread.sleep(20);
            }
        }
        try (KafkaConsumer<String, String> consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.assign(Collections.singleton(new TopicPartition(topic, 0)));
            consumer.seekToBeginning(consumer.assignment());
            for (int next = 0; next < count; ) {
                for (ConsumerRecord<String, String> record : consumer.poll(Duration.ofMillis(200))) {
                    if (!record.value().equals("invoice-" + next++ + padding)) throw new IllegalStateException("Wrong record " + record.offset());
                }
            }
        }
        System.out.println("read back all");
    }
}
