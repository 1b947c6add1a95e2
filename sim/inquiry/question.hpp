// From a user's properties files to a plan without faults: three brokers, one partition, a producer
// and a member of a group.
#pragma once

#include <string>
#include <vector>

#include "sim/cluster/plan.hpp"

namespace reprise::sim {

enum class ClientLibrary { java, librdkafka };

// Of two assignments to one key, the later wins.
struct Question {
  std::vector<SettingAssignment> broker;
  std::vector<SettingAssignment> topic;
  std::vector<SettingAssignment> producer;
  std::vector<SettingAssignment> consumer;
  ClientLibrary client = ClientLibrary::java;
  bool has_kafkas_defaults = false;
};

struct Model {
  Plan plan;
  // "producer: ssl.key.password". Their values go nowhere, since some are secrets.
  std::vector<std::string> unmodelled;
  Duration session_timeout{};
  Duration replica_lag_max{};
  std::int64_t offsets_replicas = 0;  // 0: not set.
};

inline constexpr const char* question_topic = "orders";

// An error is invalid_config, and names the file and line where there is one.
Result<Model> model_of(const Question& question);

// These change nothing about what can be lost, and some are secrets.
bool is_about_logins(std::string_view key);

}  // namespace reprise::sim
