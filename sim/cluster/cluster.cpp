#include "sim/cluster/cluster.hpp"

#include <algorithm>
#include <stdexcept>
#include <utility>

#include <fmt/format.h>

#include "net/node/node.hpp"
#include "sim/cluster/wiretap.hpp"

namespace reprise::sim {
namespace {

// As a supervisor would wait.
constexpr std::chrono::milliseconds restart_delay{500};

Shape shape_from(const ClusterOptions& options) {
  Shape shape = shape_of(Plan{.brokers = options.brokers,
                              .controllers = options.controllers,
                              .voters = options.voters,
                              .racks = options.racks});
  shape.outside_addresses = options.outside_addresses;
  return shape;
}

}  // namespace

Cluster::Cluster(const ClusterOptions& options)
    : shape_(shape_from(options)),
      world_({.seed = options.seed,
              .safeguards = options.safeguards,
              .rare_turns = options.rare_turns,
              .log = options.log,
              .witness = [this](auto machine, const Fact& fact) { hear(machine, fact); }}) {
  for (const NodeId id : shape_.nodes()) add_node(id, options);
}

void Cluster::add_node(NodeId id, const ClusterOptions& options) {
  const Result<LoadedSettings> loaded = load_node_settings(shape_, id, options.config);
  if (!loaded) throw std::runtime_error{loaded.error().message};
  if (shape_.is_broker(id)) client_login_ = client_login_at(loaded->settings);
  Actor& actor = nodes_.emplace_back(
      world_, shape_.name_of(id), [this, settings = loaded->settings](const Env& env, Actor& self) {
        keep_node(env, self, settings);
      });
  ids_by_machine_[actor.machine().name()] = id;
  // So few that a node keeps closing files and opening them again.
  if (options.rare_turns && world_.stream("descriptors/" + actor.name()).one_in(4)) {
    actor.machine().drive().open_file_budget = 8;
  }
  if (shape_.is_broker(id) && id.value > options.brokers - options.late) actor.withhold();
}

void Cluster::keep_node(const Env& env, Actor& self, const BrokerSettings& settings) {
  if (!started_.insert(settings.node_id).second) {
    note(self.name() + " starts again", Event::Role::remedy);
  }
  while (play_node(env, self, settings)) {
    if (!self.pause(env, restart_delay)) return;
  }
}

// Returns whether a disk fault kept it from starting.
bool Cluster::play_node(const Env& env, Actor& self, const BrokerSettings& settings) {
  const NodeId id = settings.node_id;
  const int life = self.lives();
  bool has_claimed = false;
  DiskFaults& disk_faults = disk_faults_[id];
  disk_faults.met = disk_faults.in_force > 0;
  triggers_.announce(self, EventKind::start);

  const NodeHooks hooks{.await_stop = [&] { self.await_stop(env); },
                        .on_ready =
                            [&](const NodeAddresses& /*bound*/) {
                              disk_faults.met = disk_faults.in_force > 0;
                              triggers_.announce(self, EventKind::ready);
                            },
                        .on_broker = [&](const Broker* broker) { lookout_.on_broker(id, broker); },
                        .on_claim = [&] { has_claimed = true; }};
  Wiretap tap{env, triggers_, self};
  const Result<void> outcome = run_node(tap.env(), settings, hooks);
  const bool was_killed = life != self.lives() || !self.running();
  if (outcome || was_killed) return false;

  const char* verb = self.stop_asked() ? "stop" : "go on";
  const std::string text = fmt::format("{} fails to {}: {}", self.name(),
                                       has_claimed ? verb : "start", outcome.error().message);
  const bool disk_is_to_blame = disk_faults.met && outcome.code() == ErrorCode::kafka_storage_error;
  if (disk_is_to_blame && (!has_claimed || self.stop_asked())) {
    note(text);
    return !self.stop_asked();
  }
  history_.node_failures.push_back({world_.now(), text});
  return false;
}

void Cluster::hear(std::string_view machine, const Fact& fact) {
  const auto speaker = ids_by_machine_.find(machine);
  if (speaker == ids_by_machine_.end()) return;
  lookout_.hear(world_.now(), speaker->second, fact);
  if (fact.kind != Fact::Kind::leads) return;
  const bool is_quorum = fact.partition == history_.metadata_log;
  triggers_.announce(node(speaker->second), EventKind::elected,
                     is_quorum ? "controller" : history_.name_of(fact.partition));
}

void Cluster::look() {
  lookout_.look(world_.now());
  wounds_.forget_healed();
}

const Image& Cluster::image() {
  look();
  return lookout_.image();
}

std::vector<TopicPlan> Cluster::present_topics() {
  std::vector<TopicPlan> topics;
  for (const auto& [name, topic] : image().topics()) {
    topics.push_back({name, std::ssize(topic.partitions)});
  }
  return topics;
}

std::optional<NodeId> Cluster::current_leader(const TopicPartition& partition) {
  look();
  const PartitionState* state = lookout_.state_of(partition);
  if (state == nullptr || !state->leader.known()) return std::nullopt;
  return state->leader;
}

std::vector<NodeId> Cluster::current_followers(const TopicPartition& partition) {
  look();
  const PartitionState* state = lookout_.state_of(partition);
  if (state == nullptr) return {};
  std::vector<NodeId> followers = state->replicas;
  std::erase(followers, state->leader);
  std::ranges::sort(followers);
  return followers;
}

bool Cluster::all_know(const TopicKey& topic) {
  look();
  return lookout_.all_know(topic);
}

std::vector<NodeId> Cluster::ids_of(const std::vector<Actor*>& actors) {
  std::vector<NodeId> ids;
  for (const NodeId id : shape_.nodes()) {
    if (std::ranges::count(actors, &node(id)) > 0) ids.push_back(id);
  }
  return ids;
}

bool Cluster::may_strike(const Fault& fault, const std::vector<Actor*>& victims) {
  look();
  const std::vector<NodeId> ids = ids_of(victims);
  const auto would_miss = [&](NodeId id) { return !would_notice_rot(id, fault); };
  if (fault.kind == FaultKind::corrupt && std::ranges::any_of(ids, would_miss)) return false;
  return wounds_.allow(fault, ids);
}

// No disk can tell rot from a torn tail in bytes that it synced just before a crash, when it had
// not yet written down that it had.
bool Cluster::would_notice_rot(NodeId id, const Fault& fault) {
  constexpr std::chrono::milliseconds time_to_write_down{100};
  const TopicImage* topic = lookout_.image().topic(fault.topic);
  PartitionId log = history_.metadata_log;
  if (topic != nullptr) log = {topic->id, static_cast<std::int32_t>(fault.partition.value_or(0))};
  const std::optional<Time> synced = lookout_.last_sync(id, log);
  const DiskFaults& disk = disk_faults_[id];
  if (!synced || disk.slowing > 0 || disk.in_force > 0 || node(id).machine().paused()) return false;
  return world_.now() >= std::max(*synced, disk.slow_until) + time_to_write_down;
}

void Cluster::on_fault_begun(const Fault& fault, const std::vector<Actor*>& victims) {
  wounds_.begin(fault, ids_of(victims));
  for (const NodeId id : ids_of(victims)) {
    if (fault.kind == FaultKind::wipe || garbles(fault)) {
      history_.disk_harms.push_back({world_.now(), id, fault.kind == FaultKind::wipe});
    }
    if (fault.kind == FaultKind::slow_disk) ++disk_faults_[id].slowing;
    if (!breaks_disk(fault)) continue;
    ++disk_faults_[id].in_force;
    disk_faults_[id].met = true;
  }
}

void Cluster::on_fault_ended(const Fault& fault, const std::vector<Actor*>& victims) {
  for (const NodeId id : ids_of(victims)) {
    wounds_.end(fault, id);
    DiskFaults& disk = disk_faults_[id];
    if (breaks_disk(fault)) --disk.in_force;
    if (fault.kind != FaultKind::slow_disk) continue;
    --disk.slowing;
    const Duration delay = fault.delay.value_or(std::chrono::seconds{1});
    disk.slow_until = std::max(disk.slow_until, world_.now() + 2 * delay);
  }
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
  for (const NodeId id : shape_.nodes()) {
    if (shape_.is_broker(id)) servers.push_back(to_string(shape_.kafka_address(id)));
  }
  config["bootstrap.servers"] = fmt::to_string(fmt::join(servers, ","));
  config.insert(client_login_.begin(), client_login_.end());
  return config;
}

}  // namespace reprise::sim
