import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.File;
import java.time.Duration;
import java.util.*;
import java.util.concurrent.ExecutionException;
import javax.security.auth.callback.Callback;
import javax.security.auth.login.AppConfigurationEntry;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.security.auth.*;
import org.apache.kafka.common.security.oauthbearer.OAuthBearerTokenCallback;
import org.apache.kafka.common.security.oauthbearer.internals.secured.BasicOAuthBearerToken;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Drives Kafka's Java client. The protocol is described at DriverInput in ../job.ts. */
public class JavaDriver {
    static JsonNode job;
    static int timeoutMs;

    public static void main(String[] arguments) throws Exception {
        job = new ObjectMapper().readTree(System.in);
        timeoutMs = job.get("timeoutMs").asInt();
        String kerberosConfig = System.getenv("KRB5_CONFIG");
        if (kerberosConfig != null) System.setProperty("java.security.krb5.conf", kerberosConfig);
        try {
            for (JsonNode action : job.get("actions")) {
                switch (action.get("kind").asText()) {
                    case "produce" -> produce(action);
                    case "consume" -> consume(action);
                    default -> metadata(action);
                }
            }
        } catch (Throwable error) {
            List<String> causes = new ArrayList<>();
            for (Throwable cause = error; cause != null; cause = cause.getCause()) {
                if (!(cause instanceof ExecutionException)) causes.add(cause.toString());
            }
            System.out.println("error " + String.join("; caused by ", causes).replace('\n', ' '));
            System.exit(1);
        }
        System.exit(0);
    }

    static Map<String, Object> settings(Map<String, Object> own) {
        Map<String, Object> settings = new HashMap<>(own);
        if (job.has("token")) settings.put("sasl.login.callback.handler.class", GivenToken.class);
        job.get("settings").properties().forEach(entry -> settings.put(entry.getKey(), entry.getValue().asText()));
        return settings;
    }

    static void produce(JsonNode action) throws Exception {
        var settings = settings(Map.of(
            "max.block.ms", timeoutMs,
            "request.timeout.ms", timeoutMs,
            "delivery.timeout.ms", timeoutMs,
            "linger.ms", 0,
            "compression.type", job.path("compression").asText("none")));
        try (var producer = new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer())) {
            for (int index = 0; index < action.get("count").asInt(); index++) {
                if (index == action.path("pauseAfter").asInt(-1)) {
                    System.out.println("paused");
                    while (!new File(job.get("resumeFile").asText()).exists()) Thread.sleep(50);
                }
                String value = "record-" + index + "-" + "x".repeat(100);
                producer.send(new ProducerRecord<>(action.get("topic").asText(), "key-" + index, value)).get();
                System.out.println("produced");
            }
        }
    }

    static void consume(JsonNode action) {
        var settings = settings(Map.of(
            "group.id", action.get("group").asText(),
            "auto.offset.reset", "earliest",
            "fetch.max.wait.ms", 200,
            "default.api.timeout.ms", timeoutMs));
        try (var consumer = new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer())) {
            consumer.subscribe(List.of(action.get("topic").asText()));
            Set<String> seen = new HashSet<>();
            long deadline = System.currentTimeMillis() + timeoutMs;
            while (seen.size() < action.get("count").asInt()) {
                if (System.currentTimeMillis() > deadline) {
                    throw new IllegalStateException("Read " + seen.size() + " of " + action.get("count") + " records");
                }
                for (var record : consumer.poll(Duration.ofMillis(200))) {
                    seen.add(record.value());
                    System.out.println("consumed " + record.value());
                }
            }
            consumer.commitSync();
        }
    }

    static void metadata(JsonNode action) throws Exception {
        var settings = settings(Map.of("request.timeout.ms", timeoutMs, "default.api.timeout.ms", timeoutMs));
        try (Admin admin = Admin.create(settings)) {
            for (var node : admin.describeCluster().nodes().get()) {
                System.out.println("broker " + node.host() + ":" + node.port());
            }
            long end = System.currentTimeMillis() + action.path("durationMs").asLong();
            while (System.currentTimeMillis() < end) {
                Thread.sleep(500);
                admin.listTopics().names().get();
            }
        }
    }

    /** Sends the job's token unchecked, so that the broker is the one to refuse a bad one. */
    public static class GivenToken implements AuthenticateCallbackHandler {
        public void configure(Map<String, ?> settings, String mechanism, List<AppConfigurationEntry> entries) {}

        public void close() {}

        public void handle(Callback[] callbacks) {
            JsonNode token = job.get("token");
            long now = System.currentTimeMillis();
            for (Callback callback : callbacks) {
                if (callback instanceof OAuthBearerTokenCallback wanted) {
                    wanted.token(new BasicOAuthBearerToken(token.get("value").asText(), Set.of(), now + 3_600_000, "lab", now));
                } else if (callback instanceof SaslExtensionsCallback wanted) {
                    Map<String, String> extensions = new HashMap<>();
                    token.get("extensions").properties().forEach(entry -> extensions.put(entry.getKey(), entry.getValue().asText()));
                    wanted.extensions(new SaslExtensions(extensions));
                }
            }
        }
    }
}
