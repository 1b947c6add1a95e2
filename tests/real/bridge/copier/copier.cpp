// An outside program for `sim serve` to test. It copies "in" to "out", with a session of five
// minutes. With an argument, its first life commits a record unprocessed, and waits to be killed.
#include <cstdlib>
#include <exception>
#include <fstream>
#include <iostream>

#include <reprise/client.hpp>

int main(int argc, char** argv) try {
  using namespace std::chrono_literals;
  const bool is_hasty = argc > 1 && !std::ifstream{argv[1]};
  const reprise::Context context{{{"bootstrap.servers", std::getenv("KAFKA_BOOTSTRAP_SERVERS")}}};
  reprise::Producer producer{context};
  reprise::Consumer consumer{context,
                             {{"group.id", "copiers"},
                              {"auto.offset.reset", "earliest"},
                              {"enable.auto.commit", "false"},
                              {"max.poll.records", is_hasty ? "1" : "500"},
                              {"session.timeout.ms", "300000"},
                              {"heartbeat.interval.ms", "200"}}};
  consumer.subscribe({"in"}).value();
  while (true) {
    const std::vector<reprise::ConsumerRecord> records = consumer.poll(100ms).value();
    if (records.empty()) continue;
    if (is_hasty) std::ofstream{argv[1]} << "has lived\n";
    for (const reprise::ConsumerRecord& record : records) {
      if (is_hasty) continue;
      producer.send({"out", record.key, record.value, record.headers}).value();
    }
    consumer.commit().value();
    if (is_hasty) context.sleep_for(1h);
  }
} catch (const std::exception& error) {
  std::cerr << "copier: " << error.what() << '\n';
  return 1;
}
