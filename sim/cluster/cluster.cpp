#include "sim/cluster/cluster.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "net/node/node.hpp"
#include "sim/cluster/wiretap.hpp"

namespace reprise::sim {
namespace {

constexpr std::uint16_t kafka_port = 9092;

}  // namespace

bool is_set_by_simulator(std::string_view broker_setting) {
  constexpr auto names = std::to_array<std::string_view>(
      {"advertised.listeners", "broker.id", "controller.listener.names",
       "controller.quorum.bootstrap.servers", "controller.quorum.voters", "http.listener",
       "listener.security.protocol.map", "listeners", "node.id", "process.roles"});
  return std::ranges::count(names, broker_setting) > 0;
}

Result<LoadedSettings> load_node_settings(NodeId id, std::vector<SettingAssignment> given) {
  for (const auto& [key, value, origin] : given) {
    if (!is_set_by_simulator(key)) continue;
    return fail(ErrorCode::invalid_config, "{}: the simulator sets {} itself: remove it", origin,
                key);
  }
  const std::string origin = "the simulator";
  given.push_back({"node.id", fmt::to_string(id.value), origin});
  given.push_back({"listeners", fmt::format("PLAINTEXT://:{}", kafka_port), origin});
  given.push_back({"http.listener", "", origin});
  return load_broker_settings(given);
}

Cluster::Cluster(const ClusterOptions& options)
    : world_({.seed = options.seed,
              .safeguards = options.safeguards,
              .rare_turns = options.rare_turns,
              .log = options.log}) {
  if (options.brokers != 1) throw std::runtime_error{"only clusters of one broker are built yet"};
  std::vector<SettingAssignment> given;
  for (const auto& [key, value] : options.config) given.push_back({key, value, "config"});

  for (NodeId id{1}; id.value <= options.brokers; id = id.next()) {
    const Result<LoadedSettings> loaded = load_node_settings(id, given);
    if (!loaded) throw std::runtime_error{loaded.error().message};
    nodes_.emplace_back(world_, fmt::format("broker {}", id),
                        [this, settings = loaded->settings](const Env& env, Actor& self) {
                          run_broker(env, self, settings);
                        });
    // So few that a node keeps closing files and opening them again.
    if (options.rare_turns && world_.stream("descriptors/" + node(id).name()).one_in(4)) {
      node(id).machine().drive().open_file_budget = 8;
    }
  }
}

void Cluster::run_broker(const Env& env, Actor& self, const BrokerSettings& settings) {
  const int life = self.lives();
  if (life > 1) note(fmt::format("{} starts again", self.name()));
  triggers_.announce(EventKind::start);

  bool served = false;
  Wiretap tap{env, triggers_};
  const Result<void> outcome = run_node(tap.env(), settings, [&](const NodeAddresses& /*bound*/) {
    served = true;
    triggers_.announce(EventKind::ready);
    self.await_stop(env);
  });

  const bool was_killed = life != self.lives() || !self.running();
  if (outcome || was_killed) return;
  history_.node_failures.push_back(
      {world_.now(), fmt::format("{} fails to {}: {}", self.name(), served ? "stop" : "start",
                                 outcome.error().message)});
}

void Cluster::crash(NodeId id, Duration down_for) {
  node(id).crash();
  release_after(down_for, id);
}

void Cluster::power_loss(NodeId id, Duration down_for) {
  node(id).power_loss();
  release_after(down_for, id);
}

void Cluster::stop(NodeId id, Duration down_for) {
  node(id).stop();
  release_after(down_for, id);
}

void Cluster::release_after(Duration delay, NodeId id) {
  world_.after(delay, [this, id] { node(id).release(); });
}

SettingValues Cluster::client_config(SettingValues config) const {
  std::vector<std::string> servers;
  servers.reserve(nodes_.size());
  for (const Actor& node : nodes_) {
    servers.push_back(to_string(Address{machine_name(node.name()), kafka_port}));
  }
  config["bootstrap.servers"] = fmt::to_string(fmt::join(servers, ","));
  return config;
}

}  // namespace reprise::sim
