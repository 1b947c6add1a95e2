// The steps of a story that a test tells with a Cluster.
#include <algorithm>
#include <optional>
#include <stdexcept>
#include <utility>

#include "net/client/admin.hpp"
#include "net/client/persist.hpp"
#include "net/wire/list_offsets.hpp"
#include "sim/cluster/cluster.hpp"
#include "sim/cluster/errands.hpp"

namespace reprise::sim {
namespace {

constexpr std::chrono::minutes step_patience{2};

template <class T>
T take_step(Cluster& cluster, const std::function<Result<T>(const Env&, Instant deadline)>& step) {
  std::optional<Result<T>> result;
  cluster.run([&](const Env& env) { result = step(env, env.clock.after(step_patience)); });
  if (!result) throw std::runtime_error{"the client was killed"};
  if (!*result) throw std::runtime_error{result->error().message};
  return std::move(*result).value();
}

client::Admin admin_of(const Cluster& cluster, const Env& env) {
  return {env, client::load_admin_settings(cluster.client_config()).value()};
}

}  // namespace

void Cluster::run(Program program) {
  world_.run(world_.machine("client"), std::move(program));
  if (!history_.node_failures.empty()) throw std::runtime_error{history_.node_failures[0].text};
}

void Cluster::create_topic(const std::string& name, std::int32_t partitions,
                           const SettingValues& config) {
  // A topic is given fewer replicas while fewer brokers are known.
  const auto is_awaited = [&](NodeId id) {
    return shape_.is_broker(id) && node(id).running() && image().broker(id) == nullptr;
  };
  const std::vector<NodeId> ids = shape_.nodes();
  world_.run_until(
      [&] { return !history_.node_failures.empty() || std::ranges::none_of(ids, is_awaited); },
      step_patience);

  take_step<TopicId>(*this, [&](const Env& env, Instant deadline) {
    client::Admin admin = admin_of(*this, env);
    const client::NewTopic topic{.name = name, .partitions = partitions, .config = config};
    return client::persist(env, deadline, [&] { return admin.create_topic(topic); });
  });
}

Offset Cluster::produce(const std::string& topic, std::string value, std::int32_t partition) {
  return take_step<Offset>(*this, [&](const Env& env, Instant /*deadline*/) {
    return write_one(env, client_config(),
                     {.topic = topic, .partition = partition, .value = Bytes{std::move(value)}});
  });
}

std::vector<std::string> Cluster::read_all(const std::string& topic, std::int32_t partition) {
  const auto log = take_step<WholeLog>(*this, [&](const Env& env, Instant deadline) {
    return read_whole_log(env, client_config(), {topic, partition}, deadline);
  });
  std::vector<std::string> values;
  values.reserve(log.records.size());
  for (const Record& record : log.records) {
    values.emplace_back(record.value.value_or(Bytes{}).view());
  }
  return values;
}

std::optional<std::string> Cluster::wait_until_whole(Duration limit) {
  const Time deadline = world_.now() + limit;
  while (true) {
    look();
    std::optional<std::string> amiss = lookout_.what_is_amiss();
    if (!amiss || world_.now() >= deadline) return amiss;
    world_.run_for(std::chrono::milliseconds{50});
  }
}

void Cluster::await_whole() {
  if (const auto amiss = wait_until_whole(step_patience)) throw std::runtime_error{*amiss};
}

NodeId Cluster::leader_of(const std::string& topic, std::int32_t partition) {
  return take_step<NodeId>(*this, [&](const Env& env, Instant deadline) {
    client::Admin admin = admin_of(*this, env);
    return client::persist(env, deadline, [&]() -> Result<NodeId> {
      const Timestamp question = wire::ListOffsetsRequest::latest;
      return TRY(admin.offset_for_time({topic, partition}, question)).leader.node;
    });
  });
}

}  // namespace reprise::sim
