// What a run consists of, with nothing left to draw. docs/simulator.md explains each field,
// and docs/faults.md those of a fault.
#pragma once

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/settings.hpp"
#include "core/env/clock.hpp"
#include "sim/check/delivery_checkers.hpp"

namespace reprise::sim {

struct TopicPlan {
  std::string name;
  std::int64_t partitions = 1;
  std::optional<std::int64_t> replicas;
  SettingValues config;
};

struct ProducerPlan {
  std::string topic;
  double rate = 50;        // Records a second,
  std::int64_t burst = 1;  // so many at a time.
  std::int64_t size = 100;
  std::int64_t large_size = 0;
  std::int64_t large_one_in = 500;
  Duration start{};                  // It sends nothing before then.
  std::optional<Duration> lifetime;  // After which a new producer takes its place.
  SettingValues config;

  std::int64_t keys = 0;  // 0: every key is unique.
  std::int64_t tombstone_one_in = 0;
  // With a transactional.id, each burst is a transaction.
  Duration hold{};
  std::int64_t abort_one_in = 0;
  // Whether a request may arrive after it has given up on its connection. Empty: it may.
  std::optional<bool> late_requests;
  // For an app to read: values are text, and each of these headers holds the record's number.
  std::vector<std::string> id_headers;

  bool is_transactional() const { return config.contains("transactional.id"); }
};

struct ConsumerPlan {
  std::string topic;
  std::optional<std::string> group;
  SettingValues config;

  // Of a group's member.
  bool commits_first = false;
  Duration work{};  // The mean time that it takes over what one poll gives it.
  std::optional<Duration> lifetime;
  bool claims_exactly_once = false;
  bool hangs = false;  // As it gives up partitions, while its heartbeats go on.

  bool claims_no_gaps = false;
};

// A member of a group that writes one record for each that it reads, and commits both together.
struct PipelinePlan {
  ConsumerPlan input;
  ProducerPlan output;
};

struct AuditorPlan {
  std::string topic;
  Duration every = std::chrono::seconds{1};
};

// The user's own program. Whoever plays the plan supplies it.
struct AppPlan {
  bool is_outside = false;  // A real process, whose clock and disk are not ours.
  std::int64_t instances = 1;
  std::optional<std::string> group;
  bool restarts = false;
  Duration settle = std::chrono::seconds{30};
  std::optional<Duration> session_timeout;
  std::optional<bool> late_requests;
};

struct Target {
  enum class Kind {
    broker,
    leader,
    follower,
    controller,
    all,
    producer,
    consumer,
    event,
    pipeline,
    coordinator,
    txn_coordinator,
    app,
  };

  Kind kind = Kind::broker;
  std::int64_t number = 1;   // A node's id, or the index of a client.
  TopicPartition partition;  // Of a leader or a follower.
  std::string key;           // Of a coordinator: a group, or a transactional id.
};

// "event" is the node at which the fault's event happened.
inline constexpr auto target_names = std::to_array<std::string_view>(
    {"broker", "leader", "follower", "controller", "all", "producer", "consumer", "event",
     "pipeline", "coordinator", "txn-coordinator", "app"});

inline bool is_client(const Target& target) {
  return target.kind == Target::Kind::producer || target.kind == Target::Kind::consumer ||
         target.kind == Target::Kind::pipeline || target.kind == Target::Kind::app;
}
inline bool names_partition(const Target& target) {
  return target.kind == Target::Kind::leader || target.kind == Target::Kind::follower;
}

enum class EventKind { request, response, reached, start, ready, elected };

inline constexpr auto event_names = std::to_array<std::string_view>(
    {"request", "response", "reached", "start", "ready", "elected"});

struct Trigger {
  EventKind event = EventKind::request;
  std::string subject;  // An API, a branch, "controller" or "orders-0". Empty for any.
  std::int64_t nth = 1;
  std::optional<Target> node;  // Where it has to happen. Empty for anywhere.
};

// In families, which the predicates below rely on.
enum class FaultKind {
  // Processes.
  crash,
  power_loss,
  stop,
  wipe,
  corrupt,
  pause,
  add_broker,
  // Links.
  isolate,
  partition,
  lag,
  slow_network,
  reset,
  // Single requests.
  drop_request,
  drop_response,
  delay_request,
  // Disks.
  slow_disk,
  disk_full,
  disk_error,
  // Clocks.
  clock_skew,
  clock_jump,
  // The operator.
  add_partitions,
  recreate_topic,
  trim,
  alter_config,
  reassign,
  elect,
  alter_access,
};

inline constexpr auto fault_names = std::to_array<std::string_view>(
    {"crash",          "power-loss",     "stop",         "wipe",          "corrupt",
     "pause",          "add-broker",     "isolate",      "partition",     "lag",
     "slow-network",   "reset",          "drop-request", "drop-response", "delay-request",
     "slow-disk",      "disk-full",      "disk-error",   "clock-skew",    "clock-jump",
     "add-partitions", "recreate-topic", "trim",         "alter-config",  "reassign",
     "elect",          "alter-access"});

constexpr std::string_view name_of(FaultKind kind) {
  return fault_names[static_cast<std::size_t>(kind)];
}

constexpr bool takes_down(FaultKind kind) {
  return kind <= FaultKind::corrupt;
}
constexpr bool strikes_links(FaultKind kind) {
  return FaultKind::isolate <= kind && kind <= FaultKind::reset;
}
constexpr bool strikes_requests(FaultKind kind) {
  return FaultKind::drop_request <= kind && kind <= FaultKind::delay_request;
}
constexpr bool strikes_disks(FaultKind kind) {
  return FaultKind::slow_disk <= kind && kind <= FaultKind::disk_error;
}
constexpr bool strikes_clocks(FaultKind kind) {
  return kind == FaultKind::clock_skew || kind == FaultKind::clock_jump;
}
constexpr bool is_operators(FaultKind kind) {
  return FaultKind::add_partitions <= kind;
}
constexpr bool lasts(FaultKind kind) {
  return !is_operators(kind) && kind != FaultKind::reset && kind != FaultKind::add_broker;
}

struct FailingOperations {
  bool writes = true;
  bool syncs = true;
  bool reads = false;
};

enum class HarmedFile { segment, partition_meta, checkpoint, identity };
inline constexpr auto harmed_file_names =
    std::to_array<std::string_view>({"segment", "partition.meta", "checkpoint", "identity"});

// A kind reads only the fields that name it. Where one is empty, the kind has a default.
struct Fault {
  FaultKind kind = FaultKind::crash;
  Duration at{};  // With `on`, when its events begin to count.
  std::optional<Trigger> on;
  Duration after{};                // From the event to the fault.
  std::optional<Duration> length;  // Empty: until the run heals.
  bool guarded = false;            // Skipped if it could destroy the last good copy.

  Target target;
  // isolate, partition: those on the target's side. The other faults of links and requests: the
  // other ends, and if it is empty, everybody.
  std::vector<Target> with;

  // partition. Without groups, the target and `with` face all other nodes.
  std::vector<std::vector<Target>> groups;
  std::vector<Target> bridge;  // They reach everybody, as do those in no group.
  bool one_way = false;        // Also for isolate: only what an earlier group sends is held back.

  std::optional<Duration> delay;  // slow-network, lag, delay-request, slow-disk
  std::optional<std::int64_t>
      bandwidth;  // slow-network, lag, reassign, alter-access: bytes a second.

  std::string api = "Produce";  // Of the requests to strike. Empty for any.
  // Of requests: one, or with a length all. Of partitions to add: one.
  std::optional<std::int64_t> count;
  bool hang_up = false;  // delay-request: the sender loses its connection at once.

  std::int64_t free_bytes = 0;  // disk-full
  FailingOperations failing;    // disk-error,
  std::int64_t one_in = 1;      // and how many of them.

  double rate = 1.1;               // clock-skew
  std::optional<Duration> offset;  // clock-skew, clock-jump: of the wall clock, either way.

  std::string topic;                      // The operator's. For corrupt, empty means any.
  std::optional<std::int64_t> partition;  // Empty: each; for corrupt, any.
  bool metadata = false;                  // corrupt: the metadata log instead.
  bool tail = false;                      // corrupt: among the last bytes that were synced.
  HarmedFile file = HarmedFile::segment;  // corrupt
  bool unreadable = false;                // corrupt: reads fail, instead of a bit being flipped.
  std::int64_t percent = 50;              // trim
  SettingValues config;                   // alter-config
  std::vector<std::int64_t> to;           // reassign. Empty: spread over all live brokers.
  bool cancel = false;                    // reassign
  bool unclean = false;                   // elect
};

struct Plan {
  Duration duration = std::chrono::seconds{30};
  std::int64_t brokers = 1;      // With those that an add-broker fault starts late.
  std::int64_t controllers = 0;  // Nodes that are nothing else, with ids after the brokers'.
  // Without such nodes, so many of the first brokers are controllers too. Empty: up to three.
  std::optional<std::int64_t> voters;
  std::int64_t racks = 0;  // Brokers take turns in them. 0: broker.rack is not set.
  SettingValues config;
  std::vector<TopicPlan> topics;
  std::vector<ProducerPlan> producers;
  std::vector<ConsumerPlan> consumers;
  std::vector<PipelinePlan> pipelines;
  std::vector<AuditorPlan> auditors;
  std::vector<Fault> faults;
  std::optional<AppPlan> app;
  std::vector<DeliveryCheck> checks;

  std::int64_t nodes() const { return brokers + controllers; }
  std::int64_t voter_count() const {
    if (controllers > 0) return controllers;
    return voters.value_or(std::min<std::int64_t>(brokers, 3));
  }
};

// The plan's producers and then its pipelines' outputs; its consumers and then their inputs.
auto all_producers(auto& plan) {
  std::vector<decltype(plan.producers.data())> all;
  all.reserve(plan.producers.size() + plan.pipelines.size());
  for (auto& producer : plan.producers) all.push_back(&producer);
  for (auto& pipeline : plan.pipelines) all.push_back(&pipeline.output);
  return all;
}

auto all_consumers(auto& plan) {
  std::vector<decltype(plan.consumers.data())> all;
  all.reserve(plan.consumers.size() + plan.pipelines.size());
  for (auto& consumer : plan.consumers) all.push_back(&consumer);
  for (auto& pipeline : plan.pipelines) all.push_back(&pipeline.input);
  return all;
}

// Each once.
std::vector<std::string> groups_of(const Plan& plan);
std::vector<std::string> transactional_ids_of(const Plan& plan);
// Those that the checks are `from`; or else those that producers write; or else the first.
std::vector<std::string> app_inputs_of(const Plan& plan);
bool is_checked(const Plan& plan, const std::string& topic);

inline bool has_transactions(const Plan& plan) {
  return std::ranges::any_of(all_producers(plan), &ProducerPlan::is_transactional);
}

}  // namespace reprise::sim
