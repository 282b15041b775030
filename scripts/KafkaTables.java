import java.util.Map;
import java.util.TreeSet;
import java.util.List;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.protocol.Errors;
import org.apache.kafka.coordinator.group.GroupConfig;
import org.apache.kafka.server.config.AbstractKafkaConfig;
import org.apache.kafka.server.metrics.ClientMetricsConfigs;
import org.apache.kafka.storage.internals.log.LogConfig;

/** Prints what only Kafka's classes know: its error codes, and the configs that are not passwords. */
public class KafkaTables {
    public static void main(String[] arguments) {
        for (Errors error : Errors.values()) {
            boolean retriable = error.exception() instanceof RetriableException;
            System.out.println("error " + error.name() + " " + error.code() + " " + retriable);
        }
        TreeSet<String> names = new TreeSet<>();
        for (Map<String, ConfigDef.ConfigKey> keys : List.of(
                AbstractKafkaConfig.CONFIG_DEF.configKeys(),
                LogConfig.configKeys(),
                GroupConfig.CONFIG_DEF.configKeys(),
                ClientMetricsConfigs.configDef().configKeys())) {
            keys.values().stream().filter(key -> key.type != ConfigDef.Type.PASSWORD).forEach(key -> names.add(key.name));
        }
        names.forEach(name -> System.out.println("config " + name));
    }
}
