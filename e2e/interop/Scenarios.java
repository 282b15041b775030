import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.Callable;
import org.apache.kafka.clients.admin.*;
import org.apache.kafka.clients.consumer.*;
import org.apache.kafka.clients.producer.*;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.serialization.*;

/** What only the Java client can do. Reads a client's properties, and its own inputs, from standard input. */
public class Scenarios {
    static final Properties settings = new Properties();

    public static void main(String[] arguments) throws Exception {
        settings.load(System.in);
        try (Admin admin = Admin.create(settings)) {
            switch (arguments[0]) {
                case "transactions" -> transactions();
                case "share-group" -> shareGroup(admin);
                case "secrets" -> secrets(admin);
                default -> throw new IllegalArgumentException(arguments[0]);
            }
        }
    }

    static String input(String name) {
        return settings.getProperty("scenario." + name);
    }

    static Properties with(Map<String, String> more) {
        Properties all = new Properties();
        all.putAll(settings);
        all.putAll(more);
        return all;
    }

    static KafkaProducer<String, String> producer(Map<String, String> more) {
        return new KafkaProducer<>(with(more), new StringSerializer(), new StringSerializer());
    }

    static void transactions() throws Exception {
        String topic = input("topic");
        try (var producer = producer(Map.of("transactional.id", topic))) {
            producer.initTransactions();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "aborted")).get();
            producer.abortTransaction();
            producer.beginTransaction();
            producer.send(new ProducerRecord<>(topic, "committed"));
            var offsets = Map.of(new TopicPartition(topic, 0), new OffsetAndMetadata(0));
            var group = with(Map.of("group.id", topic));
            try (var consumer = new KafkaConsumer<>(group, new StringDeserializer(), new StringDeserializer())) {
                producer.sendOffsetsToTransaction(offsets, consumer.groupMetadata());
            }
            producer.commitTransaction();
        }
        var reading = with(Map.of("group.id", topic, "group.protocol", "consumer", "isolation.level", "read_committed"));
        try (var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            print(() -> consumer.poll(Duration.ofMillis(200)));
        }
    }

    static void shareGroup(Admin admin) throws Exception {
        String topic = input("topic");
        var group = new ConfigResource(ConfigResource.Type.GROUP, topic);
        admin.incrementalAlterConfigs(set(group, "share.auto.offset.reset", "earliest")).all().get();
        try (var producer = producer(Map.of())) {
            producer.send(new ProducerRecord<>(topic, "shared")).get();
        }
        var reading = with(Map.of("group.id", topic));
        try (var consumer = new KafkaShareConsumer<>(reading, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(topic));
            print(() -> consumer.poll(Duration.ofMillis(200)));
            consumer.commitSync();
            admin.describeShareGroups(List.of(topic)).all().get();
        }
    }

    static void secrets(Admin admin) throws Exception {
        var credential = new ScramCredentialInfo(ScramMechanism.SCRAM_SHA_256, 4096);
        var user = new UserScramCredentialUpsertion(input("user"), credential, bytes("password"), bytes("salt"));
        admin.alterUserScramCredentials(List.of(user)).all().get();

        // Only validated: other tests share this broker.
        var broker = new ConfigResource(ConfigResource.Type.BROKER, "1");
        var change = set(broker, "listener.name.unused.ssl.keystore.password", input("configValue"));
        admin.incrementalAlterConfigs(change, new AlterConfigsOptions().validateOnly(true)).all().get();
        admin.describeConfigs(List.of(broker), new DescribeConfigsOptions().includeSynonyms(true)).all().get();

        var token = admin.createDelegationToken().delegationToken().get();
        while (!admin.describeDelegationToken().delegationTokens().get().contains(token)) Thread.sleep(100);
        admin.renewDelegationToken(token.hmac()).expiryTimestamp().get();
        var inAnHour = new ExpireDelegationTokenOptions().expiryTimePeriodMs(3_600_000);
        admin.expireDelegationToken(token.hmac(), inAnHour).expiryTimestamp().get();
        System.out.println(token.tokenInfo().tokenId() + " " + token.hmacAsBase64String());
    }

    static byte[] bytes(String name) {
        return input(name).getBytes(StandardCharsets.UTF_8);
    }

    static Map<ConfigResource, Collection<AlterConfigOp>> set(ConfigResource resource, String name, String value) {
        return Map.of(resource, List.of(new AlterConfigOp(new ConfigEntry(name, value), AlterConfigOp.OpType.SET)));
    }

    /** Prints the first records that arrive. */
    static void print(Callable<ConsumerRecords<String, String>> poll) throws Exception {
        var records = poll.call();
        while (records.isEmpty()) records = poll.call();
        records.forEach(record -> System.out.println(record.value()));
    }
}
