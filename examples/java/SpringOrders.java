import io.leafmint.LeafmintClient;
import java.util.function.LongSupplier;
import java.util.stream.LongStream;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** The client and a source as Spring beans. */
public class SpringOrders {
  /** Spring closes the client as it shuts down. */
  @Bean
  public LeafmintClient leafmint(Environment settings) {
    return LeafmintClient.builder(settings.getProperty("leafmint.addr", "127.0.0.1:7410").split(",")).build();
  }

  /** The application starts only once it has IDs. A unit test can pass any LongSupplier instead. */
  @Bean
  public LongSupplier orderIds(LeafmintClient leafmint) {
    return leafmint.segment("order").warm(100);
  }

  /** Prints three IDs. */
  public static void main(String[] args) {
    try (var context = new AnnotationConfigApplicationContext(SpringOrders.class)) {
      LongStream.generate(context.getBean(LongSupplier.class)).limit(3).forEach(System.out::println);
    }
  }
}
