#pragma once

#include <chrono>
#include <cstdlib>
#include <optional>

#include <gmock/gmock.h>
#include <nlohmann/json.hpp>
#include <reprise/client.hpp>

#include "tests/process/child.hpp"

namespace reprise {

// A broker for this test alone, or those of REPRISE_TEST_SERVERS; and a topic of three partitions.
class Served : public testing::Test {
 protected:
  Served() {
    admin.create_topic({topic, 3}).value();
    for (std::int32_t index = 0; index < 3; ++index) admin.offsets({topic, index}).value();
  }

  Consumer new_member(Properties properties = {}) const {
    properties.insert({{"group.id", topic}, {"auto.offset.reset", "earliest"}});
    properties.emplace("enable.auto.commit", "false");
    return Consumer{context, properties};
  }

  // Polls until it holds, and returns the records that came meanwhile.
  static std::vector<ConsumerRecord> poll_until(
      Consumer& consumer, const std::function<bool(const std::vector<ConsumerRecord>&)>& holds) {
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes{2};
    std::vector<ConsumerRecord> all;
    while (!holds(all)) {
      if (std::chrono::steady_clock::now() > deadline) throw std::runtime_error{"nothing comes"};
      std::vector<ConsumerRecord> some = consumer.poll(std::chrono::milliseconds{50}).value();
      std::ranges::move(some, std::back_inserter(all));
    }
    return all;
  }

  static std::vector<std::string> next_values(Consumer& consumer, std::size_t count) {
    std::vector<std::string> values;
    const auto has_enough = [&](const auto& records) { return records.size() >= count; };
    for (const ConsumerRecord& record : poll_until(consumer, has_enough)) {
      values.push_back(record.value.value_or("null"));
    }
    return values;
  }

  void write(std::int32_t partition, const std::vector<std::string>& values) const {
    Producer producer{context};
    for (const std::string& value : values) {
      producer.send({.topic = topic, .value = value, .partition = partition}).value();
    }
  }

 private:
  std::string find_servers() {
    if (const char* given = std::getenv("REPRISE_TEST_SERVERS")) return given;
    process::Command command{{REPRISE_PROGRAM, "serve", "--json"}, home_.path()};
    for (const char* setting :
         {"listeners=PLAINTEXT://127.0.0.1:0", "http.listener=",
          "group.initial.rebalance.delay.ms=0", "group.min.session.timeout.ms=500",
          "offsets.topic.num.partitions=1", "transaction.state.log.num.partitions=1"}) {
      command.words.insert(command.words.end(), {"--set", setting});
    }
    return nlohmann::json::parse(
        broker_.emplace(command).wait_for_first_line())["bootstrap_servers"];
  }

  static std::string name_of_test() {
    std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
    std::ranges::replace(name, '/', '-');
    return name;
  }

  process::ScratchFolder home_;
  std::optional<process::Child> broker_;

 protected:
  const Context context{{{"bootstrap.servers", find_servers()}}};
  const std::string topic = name_of_test();
  const Partition first{topic, 0};
  const Partition second{topic, 1};
  Admin admin{context};
};

}  // namespace reprise
