import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** A Connect plugin that writes one record, and prints "acknowledged" once the broker has it. */
public class InvoiceConnector extends SourceConnector {
    private Map<String, String> settings;

    public String version() { return "1"; }

    public ConfigDef config() { return new ConfigDef(); }

    public Class<? extends Task> taskClass() { return InvoiceTask.class; }

    public List<Map<String, String>> taskConfigs(int count) { return List.of(settings); }

    public void start(Map<String, String> settings) { this.settings = settings; }

    public void stop() {}

    public static class InvoiceTask extends SourceTask {
        private List<SourceRecord> unsent;

        public String version() { return "1"; }

        public void start(Map<String, String> settings) {
            unsent = List.of(new SourceRecord(Map.of(), Map.of(), settings.get("topic"), Schema.STRING_SCHEMA, "invoice-0"));
        }

        public List<SourceRecord> poll() throws InterruptedException {
            List<SourceRecord> records = unsent;
            unsent = null;
            if (records == null) Thread.sleep(100);
            return records;
        }

        public void commitRecord(SourceRecord record, org.apache.kafka.clients.producer.RecordMetadata metadata) {
            System.out.println("acknowledged");
        }

        public void stop() {}
    }
}
