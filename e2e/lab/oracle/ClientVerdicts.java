import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Properties;
import org.apache.kafka.clients.admin.Admin;

/** For each properties file, prints "ok" if Kafka's client starts and reaches the cluster with it, or else why not. */
public final class ClientVerdicts {
  private ClientVerdicts() {}

  public static void main(String[] files) {
    for (String file : files) {
      System.out.println("verdict " + verdict(Path.of(file)).replace('\n', ' '));
    }
    System.exit(0);
  }

  private static String verdict(Path file) {
    Properties settings = new Properties();
    try (InputStream input = Files.newInputStream(file)) {
      settings.load(input);
      settings.put("default.api.timeout.ms", "30000");
      try (Admin admin = Admin.create(settings)) {
        admin.describeCluster().nodes().get();
        return "ok";
      }
    } catch (Exception error) {
      Throwable cause = error;
      while (cause.getCause() != null) {
        cause = cause.getCause();
      }
      return cause.toString();
    }
  }
}
