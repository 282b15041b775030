import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.json.JsonMapper;
import java.util.*;
import org.apache.kafka.clients.admin.AdminClientConfig;
import org.apache.kafka.clients.consumer.ConsumerConfig;
import org.apache.kafka.clients.producer.ProducerConfig;
import org.apache.kafka.common.config.types.Password;
import org.apache.kafka.common.security.JaasContext;
import org.apache.kafka.common.utils.Utils;

/** Prints a line of JSON for each file, as Kafka reads it; with no file, the keys that its clients know. */
public class ClientSettings {
  public static void main(String[] files) throws Exception {
    ObjectMapper json = JsonMapper.builder().enable(JsonWriteFeature.ESCAPE_NON_ASCII).build();
    if (files.length == 0) {
      Set<String> keys = new TreeSet<>(ProducerConfig.configNames());
      keys.addAll(ConsumerConfig.configNames());
      keys.addAll(AdminClientConfig.configNames());
      System.out.println(json.writeValueAsString(keys));
    }
    for (String file : files) System.out.println(json.writeValueAsString(read(file)));
  }

  private static Map<String, Object> read(String file) throws Exception {
    Map<String, Object> reading = new HashMap<>();
    try {
      Properties properties = Utils.loadProps(file);
      reading.put("properties", properties);
      Password jaas = new Password(properties.getProperty("sasl.jaas.config", "").trim());
      var entry = JaasContext.loadClientContext(Map.of("sasl.jaas.config", jaas)).configurationEntries().get(0);
      Map<String, Object> options = new HashMap<>();
      entry.getOptions().forEach((key, value) -> options.put(key == null ? "" : key, value));
      reading.put("jaas", Map.of("module", entry.getLoginModuleName(), "options", options));
    } catch (IllegalArgumentException refusal) {
      reading.put("refusal", refusal.getMessage());
    }
    return reading;
  }
}
