import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.function.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.clients.producer.RecordMetadata;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** The Java client as an application: see applications.py for what each command does. */
public final class Application {
  private final String brokers;
  private final String topic;

  private Application(String brokers, String topic) {
    this.brokers = brokers;
    this.topic = topic;
  }

  public static void main(String[] arguments) throws ExecutionException, InterruptedException {
    var application = new Application(arguments[1], arguments[2]);
    switch (arguments[0]) {
      case "produce" -> application.produce();
      case "consume" -> application.consume(arguments[3]);
      case "copy" -> application.copy(arguments[3], arguments[4]);
      default -> throw new IllegalArgumentException("there is no command " + arguments[0]);
    }
  }

  private void produce() throws ExecutionException, InterruptedException {
    try (var producer = newProducer(new Properties())) {
      List<Future<RecordMetadata>> sent = new ArrayList<>();
      for (String line : readInput()) {
        sent.add(producer.send(new ProducerRecord<>(topic, line, line)));
      }
      for (Future<RecordMetadata> each : sent) {
        each.get();
      }
    }
  }

  private void consume(String group) {
    try (var consumer = newConsumer(group, true)) {
      pollUntilInputEnds(
          consumer, records -> records.forEach(record -> System.out.println(record.value())));
    }
  }

  private void copy(String group, String target) {
    var settings = new Properties();
    settings.put("transactional.id", group);
    try (var producer = newProducer(settings); var consumer = newConsumer(group, false)) {
      producer.initTransactions();
      pollUntilInputEnds(consumer, records -> {
        beginCopy(producer, records, target, "aborted ");
        producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
        producer.abortTransaction();
        beginCopy(producer, records, target, "");
        producer.sendOffsetsToTransaction(records.nextOffsets(), consumer.groupMetadata());
        producer.commitTransaction();
      });
    }
  }

  private static void beginCopy(KafkaProducer<String, String> producer,
      ConsumerRecords<String, String> records, String target, String prefix) {
    producer.beginTransaction();
    for (ConsumerRecord<String, String> record : records) {
      producer.send(new ProducerRecord<>(target, record.key(), prefix + record.value()));
    }
    producer.flush();
  }

  private KafkaProducer<String, String> newProducer(Properties settings) {
    settings.put("bootstrap.servers", brokers);
    return new KafkaProducer<>(settings, new StringSerializer(), new StringSerializer());
  }

  private KafkaConsumer<String, String> newConsumer(String group, boolean commitsByItself) {
    String protocol = System.getenv("GROUP_PROTOCOL");
    var settings = new Properties();
    settings.put("bootstrap.servers", brokers);
    settings.put("group.id", group);
    settings.put("group.protocol", protocol);
    settings.put("auto.offset.reset", "earliest");
    settings.put("isolation.level", "read_committed");
    settings.put("enable.auto.commit", commitsByItself);
    settings.put("auto.commit.interval.ms", 200);
    if (protocol.equals("classic")) {
      settings.put("heartbeat.interval.ms", 300);
    }
    return new KafkaConsumer<>(settings, new StringDeserializer(), new StringDeserializer());
  }

  private void pollUntilInputEnds(
      KafkaConsumer<String, String> consumer, Consumer<ConsumerRecords<String, String>> handle) {
    var input = CompletableFuture.supplyAsync(Application::readInput);
    consumer.subscribe(List.of(topic));
    while (!input.isDone()) {
      ConsumerRecords<String, String> records = consumer.poll(Duration.ofMillis(100));
      if (!records.isEmpty()) {
        handle.accept(records);
      }
    }
  }

  private static List<String> readInput() {
    try (var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8))) {
      return input.lines().toList();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
