package billing;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.kafka.core.KafkaTemplate;

/** Queues one record and ends. With a long linger.ms, it leaves only when Spring's shutdown hook closes the producer. */
@SpringBootApplication
public class Application {
    @SuppressWarnings("unchecked")
    public static void main(String[] arguments) {
        SpringApplication.run(Application.class, arguments).getBean(KafkaTemplate.class).sendDefault("invoice-0");
        System.out.println("queued");
    }
}
