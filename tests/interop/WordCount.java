import java.io.IOException;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Grouped;
import org.apache.kafka.streams.kstream.Produced;

/**
 * Counts the words of the topic "lines" into the topic "counts", exactly once, until its input
 * ends. The arguments are the brokers and a folder for its state.
 */
public final class WordCount {
  private WordCount() {}

  public static void main(String[] arguments) throws IOException {
    var text = Serdes.String();
    var builder = new StreamsBuilder();
    builder.stream("lines", Consumed.with(text, text))
        .flatMapValues(line -> List.of(line.split(" ")))
        .groupBy((key, word) -> word, Grouped.with(text, text))
        .count()
        .toStream()
        .mapValues(count -> count.toString())
        .to("counts", Produced.with(text, text));

    try (var streams = new KafkaStreams(builder.build(), settings(arguments[0], arguments[1]))) {
      streams.setUncaughtExceptionHandler(failure -> {
        failure.printStackTrace();
        Runtime.getRuntime().halt(1);
        return StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
      });
      streams.start();
      System.in.readAllBytes();
    }
  }

  private static Properties settings(String brokers, String folder) {
    var settings = new Properties();
    settings.put("application.id", "word-count");
    settings.put("bootstrap.servers", brokers);
    settings.put("state.dir", folder);
    settings.put("processing.guarantee", "exactly_once_v2");
    settings.put("replication.factor", 3);
    // Every count is sent on, so the reader can tell that none is skipped or repeated.
    settings.put("statestore.cache.max.bytes", 0);
    // A killed instance is otherwise waited for for 45 seconds.
    settings.put("session.timeout.ms", 6000);
    settings.put("heartbeat.interval.ms", 500);
    settings.put("repartition.purge.interval.ms", 1000);
    return settings;
  }
}
