import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.zip.CRC32;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** SERVERS TOPIC PARTITIONS. See witnesses.py. */
public class Witness {
  static void testify(String kind, String key, long... numbers) {
    StringBuilder line = new StringBuilder(kind + " " + key + " " + System.nanoTime());
    for (long number : numbers) {
      line.append(' ').append(number);
    }
    System.out.println(line);
  }

  static long digest(String value) {
    CRC32 checksum = new CRC32();
    checksum.update(value.getBytes(UTF_8));
    return checksum.getValue();
  }

  static void read(String servers, String topic, int partitions) {
    Map<String, Object> settings =
        Map.of("bootstrap.servers", servers, "group.id", "java", "auto.offset.reset", "none");
    var text = new StringDeserializer();
    try (var consumer = new KafkaConsumer<>(settings, text, text)) {
      List<TopicPartition> all =
          IntStream.range(0, partitions).mapToObj(i -> new TopicPartition(topic, i)).toList();
      consumer.assign(all);
      all.forEach(partition -> consumer.seek(partition, 0));
      while (true) {
        for (var record : consumer.poll(Duration.ofSeconds(1))) {
          testify("read", record.key(), record.partition(), record.offset(), record.timestamp(),
              digest(record.value()));
        }
      }
    }
  }

  static void send(
      KafkaProducer<String, String> producer, String topic, int partition, int number) {
    String key = "java-" + number;
    String value = key + ".".repeat(number % 300);
    testify("send", key, digest(value));
    producer.send(new ProducerRecord<>(topic, partition, key, value), (place, error) -> {
      if (error == null) {
        testify("ack", key, place.partition(), place.offset(), place.timestamp());
      } else {
        System.err.println(error);
        testify("fail", key);
      }
    });
  }

  public static void main(String[] words) throws IOException, InterruptedException {
    String servers = words[0];
    String topic = words[1];
    int partitions = Integer.parseInt(words[2]);
    Thread.setDefaultUncaughtExceptionHandler((thread, error) -> {
      error.printStackTrace();
      System.exit(1);
    });
    Thread reader = new Thread(() -> read(servers, topic, partitions));
    reader.setDaemon(true);
    reader.start();

    Map<String, Object> settings = Map.of("bootstrap.servers", servers);
    var text = new StringSerializer();
    try (var producer = new KafkaProducer<>(settings, text, text)) {
      for (int number = 0; System.in.available() == 0; ++number) {
        send(producer, topic, number % partitions, number);
        Thread.sleep(10);
      }
    }
    testify("flushed", "all");
    System.in.readAllBytes();
  }
}
