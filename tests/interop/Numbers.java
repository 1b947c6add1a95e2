import java.util.List;
import java.util.Map;
import org.apache.kafka.common.config.ConfigDef;
import org.apache.kafka.connect.connector.Task;
import org.apache.kafka.connect.data.Schema;
import org.apache.kafka.connect.source.SourceConnector;
import org.apache.kafka.connect.source.SourceRecord;
import org.apache.kafka.connect.source.SourceTask;

/** A connector that sends the numbers from 1 to "last" to the topic "numbers". */
public final class Numbers extends SourceConnector {
  private static final Map<String, String> SOURCE = Map.of("source", "numbers");

  private Map<String, String> settings;

  @Override
  public void start(Map<String, String> given) {
    settings = given;
  }

  @Override
  public Class<? extends Task> taskClass() {
    return Counting.class;
  }

  @Override
  public List<Map<String, String>> taskConfigs(int most) {
    return List.of(settings);
  }

  @Override
  public ConfigDef config() {
    return new ConfigDef();
  }

  @Override
  public String version() {
    return "1";
  }

  @Override
  public void stop() {}

  /** Goes on from the offset that Connect has stored. */
  public static final class Counting extends SourceTask {
    private long sent;
    private long last;

    @Override
    public void start(Map<String, String> settings) {
      Map<String, Object> stored = context.offsetStorageReader().offset(SOURCE);
      sent = stored == null ? 0 : (Long) stored.get("sent");
      last = Long.parseLong(settings.get("last"));
    }

    @Override
    public List<SourceRecord> poll() throws InterruptedException {
      if (sent >= last) {
        Thread.sleep(100);
        return List.of();
      }
      sent++;
      var offset = Map.of("sent", sent);
      return List.of(new SourceRecord(SOURCE, offset, "numbers", Schema.INT64_SCHEMA, sent));
    }

    @Override
    public String version() {
      return "1";
    }

    @Override
    public void stop() {}
  }
}
