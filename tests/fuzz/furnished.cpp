#include "tests/fuzz/furnished.hpp"

#include "net/client/admin.hpp"
#include "net/client/consumer.hpp"
#include "net/client/persist.hpp"
#include "net/client/producer.hpp"
#include "tests/fuzz/targets.hpp"

namespace reprise::fuzz {
namespace {

using namespace std::chrono_literals;

client::ProducerSettings producer_with(SettingValues config) {
  return client::load_producer_settings(Stage::client_config(std::move(config))).value();
}

void write_some(client::Producer& producer, const std::string& topic, int count) {
  for (int i = 0; i < count; ++i) {
    const Bytes key{i % 4 == 0 ? fmt::format("rare {}", i) : "common"};
    producer.send({.topic = topic, .key = key, .value = Bytes{fmt::format("value {}", i)}}).value();
    producer.flush();
  }
}

TopicId make_topics(const Env& env) {
  client::Admin admin{env, client::load_admin_settings(Stage::client_config()).value()};
  admin.create_topic({"y", 1, 1, {{"cleanup.policy", "compact"}, {"segment.bytes", "300"}}})
      .value();
  return admin.create_topic({"x", 2, 1, {{"segment.bytes", "600"}, {"index.interval.bytes", "0"}}})
      .value();
}

void read_as_a_group(const Env& env) {
  const SettingValues config{{"group.id", "x"}, {"auto.offset.reset", "earliest"}};
  client::Consumer consumer{env,
                            client::load_consumer_settings(Stage::client_config(config)).value()};
  consumer.subscribe({"x"}).value();
  while (consumer.poll(1s).value().empty()) continue;
  consumer.close();
}

void fill_topics(const Env& env) {
  client::Producer plain{env, producer_with({{"compression.type", "lz4"}})};
  write_some(plain, "x", 12);
  write_some(plain, "y", 16);
  read_as_a_group(env);

  client::Producer transactor{env, producer_with({{"transactional.id", "x"}})};
  transactor.init_transactions().value();
  transactor.begin_transaction().value();
  write_some(transactor, "x", 2);
  transactor.abort_transaction();
  // For the cleaner and a checkpoint. What follows is then left to recovery.
  sleep_for(env, 20s);
  transactor.begin_transaction().value();
  write_some(transactor, "x", 2);
}

Furnished furnish() {
  Stage stage{{}, {{"metadata.log.max.record.bytes.between.snapshots", "500"}}};
  stage.start().value();
  TopicId topic;
  const bool has_ended = stage.visit([&](const Env& env) {
    topic = make_topics(env);
    fill_topics(env);
  });
  require(has_ended, "a folder can be furnished");
  return {stage.crash(), topic};
}

}  // namespace

const Furnished& furnished() {
  static const Furnished once = furnish();
  return once;
}

}  // namespace reprise::fuzz
