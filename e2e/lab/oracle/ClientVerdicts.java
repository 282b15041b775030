import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import org.apache.kafka.clients.admin.Admin;

/** For each properties file, prints "ok" if Kafka's client starts and reaches the cluster with it, or else why not. */
public final class ClientVerdicts {
  private ClientVerdicts() {}

  public static void main(String[] files) throws Exception {
    ExecutorService pool = Executors.newFixedThreadPool(4);
    List<Callable<String>> tasks = new ArrayList<>();
    for (String file : files) {
      tasks.add(() -> verdict(Path.of(file)));
    }
    for (Future<String> result : pool.invokeAll(tasks)) {
      System.out.println("verdict " + result.get().replace('\n', ' '));
    }
    System.exit(0);
  }

  /** With a trust store that trusts nothing, the client reports no error and connects again until it times out. */
  private static boolean keepsReconnecting(Admin admin) {
    return admin.metrics().values().stream()
        .filter(metric -> metric.metricName().name().equals("connection-close-total"))
        .anyMatch(metric -> (Double) metric.metricValue() >= 4);
  }

  private static String verdict(Path file) {
    Properties settings = new Properties();
    try (InputStream input = Files.newInputStream(file)) {
      settings.load(input);
      settings.put("default.api.timeout.ms", "30000");
      Admin admin = Admin.create(settings);
      try {
        Future<?> nodes = admin.describeCluster().nodes();
        while (!nodes.isDone()) {
          if (keepsReconnecting(admin)) {
            return "keeps reconnecting";
          }
          Thread.sleep(20);
        }
        nodes.get();
        return "ok";
      } finally {
        admin.close(Duration.ZERO);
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
