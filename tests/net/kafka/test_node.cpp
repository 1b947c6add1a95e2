#include "tests/net/kafka/test_node.hpp"

#include <gtest/gtest.h>

#include "core/env/wait.hpp"
#include "net/node/node.hpp"

namespace reprise::kafka {
namespace {

BrokerSettings settings_with(const SettingValues& values) {
  std::vector<SettingAssignment> assignments{
      {"node.id", "1"},
      {"log.dirs", "data"},
      {"listeners", "PLAINTEXT://broker:9092"},
  };
  for (const auto& [key, value] : values) assignments.push_back({key, value});
  return load_broker_settings(assignments).value().settings;
}

}  // namespace

TestClient::TestClient(const Env& client_env)
    : env(client_env),
      connection_(await(env, env.network.connect({"broker", 9092})).value()),
      channel_(env, connection_, "test") {}

void TestClient::send_bytes(std::string bytes) {
  await(env, connection_->send({Bytes{std::move(bytes)}})).value();
}

std::size_t TestClient::bytes_before_hang_up() {
  std::size_t count = 0;
  while (true) {
    const Result<Bytes> bytes = await_until(env, connection_->receive(1, 1'000'000),
                                            env.clock.after(std::chrono::minutes{1}));
    if (!bytes) {
      EXPECT_EQ(bytes.code(), ErrorCode::network_exception) << "the connection is still open";
      return count;
    }
    count += bytes->size();
  }
}

TestNode::TestNode(const SettingValues& settings, std::uint64_t seed)
    : settings_(settings_with(settings)),
      world_({.seed = seed, .rare_turns = false, .log = [this](const sim::LogLine& line) {
                log_.emplace_back(line.level, line.text);
              }}) {
  restart();
}

void TestNode::restart() {
  machine().crash();
  serving_ = false;
  machine().boot([this](const Env& env) {
    const auto serve_for_ever = [&](const NodeAddresses&) {
      serving_ = true;
      while (true) env.tasks.park();
    };
    run_node(env, settings_, serve_for_ever).value();
  });
  world_.run_until([this] { return serving_; });
}

void TestNode::with_client(const std::function<void(TestClient& client)>& story) {
  world_.run(world_.machine("client"), [&](const Env& env) {
    TestClient client{env};
    story(client);
  });
}

TopicId TestNode::create_topic(const std::string& name, std::int32_t partitions,
                               std::vector<wire::ConfigValue> configs) {
  const wire::CreateTopicsRequest request{
      .topics = {{.name = name, .partition_count = partitions, .configs = std::move(configs)}}};
  const auto created = call(request).topics.at(0);
  EXPECT_EQ(created.error, ErrorCode::none) << created.error_message.value_or("");
  return created.id;
}

Offset TestNode::produce(const TopicId& topic, const Bytes& batch, std::int32_t partition) {
  const auto produced = first_partition(call(produce_request(topic, batch, partition)));
  EXPECT_EQ(produced.error, ErrorCode::none) << produced.error_message.value_or("");
  return produced.base_offset;
}

std::vector<std::string> TestNode::values_in(const TopicId& topic, std::int32_t partition) {
  std::vector<std::string> all;
  while (true) {
    const auto fetched = first_partition(call(fetch_request(topic, {std::ssize(all)}, partition)));
    EXPECT_EQ(fetched.error, ErrorCode::none);
    const std::vector<std::string> values = kafka::values_in(fetched.records);
    if (values.empty()) return all;
    all.insert(all.end(), values.begin(), values.end());
  }
}

std::vector<std::string> TestNode::logged(Level level) const {
  std::vector<std::string> lines;
  for (const auto& [line_level, text] : log_) {
    if (line_level >= level) lines.push_back(text);
  }
  return lines;
}

Bytes batch_of(const std::vector<std::string>& values, Compression codec, ProducerSequence producer,
               Timestamp time) {
  std::vector<Record> records;
  for (const std::string& value : values) {
    records.push_back({.timestamp = time, .key = Bytes{"key"}, .value = Bytes{value}});
    time = time.next();
  }
  return build_batch(records, codec, producer).encode();
}

wire::ProduceRequest produce_request(const TopicId& topic, const Bytes& batch,
                                     std::int32_t partition) {
  return {.acks = -1,
          .timeout_ms = 30'000,
          .topics = {{.id = topic, .partitions = {{partition, batch}}}}};
}

wire::FetchRequest fetch_request(const TopicId& topic, Offset from, std::int32_t partition) {
  const wire::FetchRequest::Partition wanted{
      .index = partition, .fetch_offset = from, .max_bytes = 1'000'000};
  return {.min_bytes = 1, .topics = {{.id = topic, .partitions = {wanted}}}};
}

std::vector<Batch> batches_in(const Chunk& records) {
  std::vector<Batch> batches;
  for (Bytes rest = std::get<Bytes>(records); !rest.empty();
       rest = rest.from(batches.back().header.size())) {
    batches.push_back(parse_batch(rest).value());
  }
  return batches;
}

std::vector<std::string> values_in(const Chunk& records) {
  std::vector<std::string> values;
  for (const Batch& batch : batches_in(records)) {
    for (const Record& record : read_records(batch).value()) {
      values.emplace_back(record.value->view());
    }
  }
  return values;
}

}  // namespace reprise::kafka
