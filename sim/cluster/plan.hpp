// What a run consists of, with nothing left to draw. docs/simulator.md explains each field.
#pragma once

#include <array>
#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/base/settings.hpp"
#include "core/env/clock.hpp"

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
  std::optional<Duration> lifetime;  // After which a new producer takes its place.
  SettingValues config;
};

struct ConsumerPlan {
  std::string topic;
  std::optional<std::string> group;
  SettingValues config;
};

struct AuditorPlan {
  std::string topic;
  Duration every = std::chrono::seconds{1};
};

struct Target {
  enum class Kind { broker, leader, controller, all, producer, consumer };

  Kind kind = Kind::broker;
  std::int64_t number = 1;   // Of a broker, a producer or a consumer.
  TopicPartition partition;  // Of a leader.
};

inline constexpr auto target_names = std::to_array<std::string_view>(
    {"broker", "leader", "controller", "all", "producer", "consumer"});

inline bool is_client(const Target& target) {
  return target.kind == Target::Kind::producer || target.kind == Target::Kind::consumer;
}

enum class EventKind { request, response, reached, start, ready };

inline constexpr auto event_names =
    std::to_array<std::string_view>({"request", "response", "reached", "start", "ready"});

struct Trigger {
  EventKind event = EventKind::request;
  std::string subject;  // An API or a branch. Empty for any.
  std::int64_t nth = 1;
};

enum class FaultKind {
  crash,
  power_loss,
  stop,
  reset,
  slow_network,
  add_partitions,
  recreate_topic,
  trim,
  alter_config,
};

inline constexpr auto fault_names =
    std::to_array<std::string_view>({"crash", "power-loss", "stop", "reset", "slow-network",
                                     "add-partitions", "recreate-topic", "trim", "alter-config"});

constexpr bool takes_down(FaultKind kind) {
  return kind == FaultKind::crash || kind == FaultKind::power_loss || kind == FaultKind::stop;
}
constexpr bool strikes_links(FaultKind kind) {
  return kind == FaultKind::reset || kind == FaultKind::slow_network;
}
constexpr bool is_operators(FaultKind kind) {
  return !takes_down(kind) && !strikes_links(kind);
}
constexpr bool lasts(FaultKind kind) {
  return takes_down(kind) || kind == FaultKind::slow_network;
}

struct Fault {
  FaultKind kind = FaultKind::crash;
  Duration at{};  // With `on`, when its events begin to count.
  std::optional<Trigger> on;
  Duration after{};                // From the event to the fault.
  std::optional<Duration> length;  // Empty: until the run heals.

  Target target;
  std::vector<Target> with;  // The other ends of the links. Empty: everybody.

  std::string topic;
  std::optional<std::int64_t> partition;  // To trim. Empty: each.
  std::int64_t percent = 50;              // Of its records.
  std::int64_t count = 1;                 // Of partitions to add.
  SettingValues config;
};

struct Plan {
  Duration duration = std::chrono::seconds{30};
  std::int64_t brokers = 1;
  SettingValues config;
  std::vector<TopicPlan> topics;
  std::vector<ProducerPlan> producers;
  std::vector<ConsumerPlan> consumers;
  std::vector<AuditorPlan> auditors;
  std::vector<Fault> faults;
};

}  // namespace reprise::sim
