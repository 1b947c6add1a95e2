#include "tests/net/kafka/test_node.hpp"

#include <gtest/gtest.h>

#include "core/env/wait.hpp"
#include "net/node/node.hpp"

namespace reprise::kafka {
namespace {

BrokerSettings settings_from(const std::vector<SettingValues>& layers) {
  std::vector<SettingAssignment> assignments{{"log.dirs", "data"}};
  for (const SettingValues& values : layers) {
    for (const auto& [key, value] : values) assignments.push_back({key, value});
  }
  return load_broker_settings(assignments).value().settings;
}

SettingValues cluster_settings() {
  return {{"controller.listener.names", "CONTROLLER"},
          {"broker.session.timeout.ms", std::to_string(TestCluster::lease.count() * 1000)},
          {"auto.leader.rebalance.enable", "false"}};
}

}  // namespace

TestClient::TestClient(const Env& client_env, const std::string& host, std::uint16_t port)
    : env(client_env),
      connection_(await(env, env.network.connect({host, port})).value()),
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

TestWorld::TestWorld(std::uint64_t seed, std::string host_to_call)
    : host_to_call_(std::move(host_to_call)),
      world_({.seed = seed, .rare_turns = false, .log = [this](const sim::LogLine& line) {
                log_.emplace_back(line.level, line.text);
              }}) {}

void TestWorld::boot(const std::string& host, const std::vector<SettingValues>& settings) {
  world_.machine(host).crash();
  starting_.insert(host);
  world_.machine(host).boot([this, host, loaded = settings_from(settings)](const Env& env) {
    const auto never = [&] {
      while (true) env.tasks.park();
    };
    const auto note_readiness = [&](const NodeAddresses&) { starting_.erase(host); };
    run_node(env, loaded, {.await_stop = never, .on_ready = note_readiness}).value();
  });
}

void TestWorld::wait_until_all_serve() {
  ASSERT_TRUE(world_.run_until([this] { return starting_.empty(); }, std::chrono::minutes{1}))
      << testing::PrintToString(logged(Level::info));
}

void TestWorld::with_client(const std::function<void(TestClient& client)>& story) {
  world_.run(world_.machine("client"), [&](const Env& env) {
    TestClient client{env, host_to_call_};
    story(client);
  });
}

TopicId TestWorld::create_topic(const std::string& name, std::int32_t partitions,
                                std::vector<wire::ConfigValue> configs) {
  const wire::CreateTopicsRequest request{
      .topics = {{.name = name, .partition_count = partitions, .configs = std::move(configs)}}};
  const auto created = call(request).topics.at(0);
  EXPECT_EQ(created.error, ErrorCode::none) << created.error_message.value_or("");
  return created.id;
}

Offset TestWorld::produce(const TopicId& topic, const Bytes& batch, std::int32_t partition) {
  const auto produced = first_partition(call(produce_request(topic, batch, partition)));
  EXPECT_EQ(produced.error, ErrorCode::none) << produced.error_message.value_or("");
  return produced.base_offset;
}

std::vector<std::string> TestWorld::values_in(const TopicId& topic, std::int32_t partition) {
  std::vector<std::string> all;
  while (true) {
    const auto fetched = first_partition(call(fetch_request(topic, {std::ssize(all)}, partition)));
    EXPECT_EQ(fetched.error, ErrorCode::none);
    const std::vector<std::string> values = kafka::values_in(fetched.records);
    if (values.empty()) return all;
    all.insert(all.end(), values.begin(), values.end());
  }
}

std::vector<std::string> TestWorld::logged(Level level) const {
  std::vector<std::string> lines;
  for (const auto& [line_level, text] : log_) {
    if (line_level >= level) lines.push_back(text);
  }
  return lines;
}

TestNode::TestNode(SettingValues settings, std::uint64_t seed)
    : TestWorld(seed, "broker"), settings_(std::move(settings)) {
  restart();
}

void TestNode::restart() {
  const SettingValues usual{{"node.id", "1"}, {"listeners", "PLAINTEXT://broker:9092"}};
  boot("broker", {usual, settings_});
  wait_until_all_serve();
}

TestCluster::TestCluster() : TestWorld(1, host_of(1)) {
  const SettingValues own{{"node.id", "9"},
                          {"process.roles", "controller"},
                          {"listeners", "CONTROLLER://controller:9093"},
                          {"controller.quorum.voters", "9@controller:9093"}};
  boot("controller", {cluster_settings(), own});
  for (const int broker : {1, 2, 3}) restart(broker);
  world().run_for(std::chrono::seconds{1});
}

TestCluster& TestCluster::at(int broker) {
  send_calls_to(host_of(broker));
  return *this;
}

void TestCluster::restart(int broker, const SettingValues& settings) {
  const SettingValues own{{"node.id", std::to_string(broker)},
                          {"process.roles", "broker"},
                          {"listeners", "PLAINTEXT://" + host_of(broker) + ":9092"},
                          {"controller.quorum.voters", "9@controller:9093"}};
  boot(host_of(broker), {cluster_settings(), own, settings});
  wait_until_all_serve();
}

void TestCluster::start_spare_controller() {
  const SettingValues own{{"node.id", "8"},
                          {"process.roles", "controller"},
                          {"listeners", "CONTROLLER://spare:9093"},
                          {"controller.quorum.bootstrap.servers", "controller:9093"}};
  boot("spare", {cluster_settings(), own});
  wait_until_all_serve();
}

sim::Remedy TestCluster::cut_off(int broker) {
  return world().network().hinder(
      {.from = {{host_of(broker)}}, .to = {.names = {"client"}, .all_but = true}, .cuts = true});
}

TopicId TestCluster::place_topic(const std::string& name, std::vector<NodeId> replicas,
                                 std::vector<wire::ConfigValue> configs) {
  const wire::CreateTopicsRequest request{.topics = {{.name = name,
                                                      .assignments = {{0, std::move(replicas)}},
                                                      .configs = std::move(configs)}}};
  const auto created = call(request).topics.at(0);
  EXPECT_EQ(created.error, ErrorCode::none) << created.error_message.value_or("");
  world().run_for(std::chrono::seconds{1});
  return created.id;
}

wire::MetadataResponse::Partition TestCluster::partition() {
  return first_partition(call(wire::MetadataRequest{}));
}

bool TestCluster::eventually(const std::function<bool()>& holds) {
  const Duration deadline = world().now() + std::chrono::minutes{1};
  while (!holds()) {
    if (world().now() >= deadline) return false;
    world().run_for(std::chrono::milliseconds{250});
  }
  return true;
}

bool TestCluster::comes_to_be_led_by(NodeId leader) {
  return eventually([&] { return partition().leader == leader; });
}

std::vector<NodeId> nodes(const std::vector<int>& ids) {
  std::vector<NodeId> all;
  all.reserve(ids.size());
  for (const int id : ids) all.push_back({id});
  return all;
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
