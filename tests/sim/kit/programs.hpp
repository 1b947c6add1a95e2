// Programs that copy "in" to "out", each with another guarantee.
#pragma once

#include <reprise/testkit.hpp>

namespace reprise::testkit {

inline Plan copying_plan() {
  return {.topics = {{"in", 2}, {"out", 2}},
          .feeds = {{.topic = "in", .rate = 20}},
          .group = "copiers",
          .duration = std::chrono::seconds{6}};
}

inline Consumer member_reading_in(App& app, const RebalanceListener& listener = {}) {
  Consumer consumer{app.context(),
                    {{"group.id", "copiers"},
                     {"auto.offset.reset", "earliest"},
                     {"enable.auto.commit", "false"},
                     {"isolation.level", "read_committed"},
                     {"session.timeout.ms", "2000"},
                     {"heartbeat.interval.ms", "500"}}};
  consumer.subscribe({"in"}, listener).value();
  return consumer;
}

inline void copy_out(App& app, Producer& producer, const std::vector<ConsumerRecord>& records) {
  std::vector<PendingDelivery> copies;
  copies.reserve(records.size());
  app.context().sleep_for(Milliseconds{100});
  for (const ConsumerRecord& record : records) {
    copies.push_back(producer.send({.topic = "out", .key = record.key}));
  }
  for (const PendingDelivery& copy : copies) copy.value();
  app.context().sleep_for(Milliseconds{100});
}

inline Program copier(bool commits_first) {
  return [commits_first](App& app) {
    Producer producer{app.context()};
    Consumer consumer = member_reading_in(app);
    while (app.is_running()) {
      const std::vector<ConsumerRecord> records = consumer.poll(Milliseconds{500}).value();
      if (records.empty()) continue;
      if (commits_first) consumer.commit().value();
      copy_out(app, producer, records);
      if (!commits_first) consumer.commit().value();
    }
  };
}

inline void transactional_copier(App& app) {
  Producer producer{app.context(), {{"transactional.id", "copier " + std::to_string(app.index())}}};
  producer.init_transactions().value();
  Consumer consumer = member_reading_in(app);
  while (app.is_running()) {
    const std::vector<ConsumerRecord> records = consumer.poll(Milliseconds{500}).value();
    if (records.empty()) continue;
    producer.begin_transaction().value();
    copy_out(app, producer, records);
    producer.send_offsets(consumer.positions(), consumer.group_identity()).value();
    producer.commit_transaction().value();
  }
}

}  // namespace reprise::testkit
