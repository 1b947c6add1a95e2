import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;

/** Invoices each order once: invoices and offsets are committed in one transaction. */
public class Right {
  public static void main(String[] arguments) throws InterruptedException {
    String servers = System.getenv("KAFKA_BOOTSTRAP_SERVERS");
    Map<String, Object> reading = new HashMap<>(Map.of("bootstrap.servers", servers));
    reading.put("group.id", "billing");
    reading.put("auto.offset.reset", "earliest");
    reading.put("enable.auto.commit", false);
    reading.put("isolation.level", "read_committed");
    Map<String, Object> writing = new HashMap<>(Map.of("bootstrap.servers", servers));
    writing.put("transactional.id", "billing");

    var consumer = new KafkaConsumer<>(reading, new StringDeserializer(), new StringDeserializer());
    var producer = new KafkaProducer<>(writing, new StringSerializer(), new StringSerializer());
    producer.initTransactions();
    consumer.subscribe(List.of("orders"));

    while (true) {
      ConsumerRecords<String, String> orders = consumer.poll(Duration.ofMillis(200));
      if (orders.isEmpty()) {
        continue;
      }
      // An exception ends the program. Its next life aborts what this one has left open.
      producer.beginTransaction();
      for (ConsumerRecord<String, String> order : orders) {
        producer.send(new ProducerRecord<>("invoices", order.key(), "due"));
      }
      Thread.sleep(200); // Stands for the rest of the work.
      producer.sendOffsetsToTransaction(orders.nextOffsets(), consumer.groupMetadata());
      producer.commitTransaction();
    }
  }
}
