#include <algorithm>

#include "sim/cluster/workloads.hpp"

namespace reprise::sim {
namespace {

// A run is too short to wait five minutes for news of added partitions. And a topic that is being
// recreated must not come back by itself, with other settings.
void add_workload_defaults(SettingValues& config) {
  config.emplace("metadata.max.age.ms", "2000");
  config.emplace("allow.auto.create.topics", "false");
}

Result<void> refuse_tls(const SettingValues& config) {
  const auto given = config.find("security.protocol");
  if (given == config.end()) return {};
  const std::optional<SecurityProtocol> protocol = parse_security_protocol(given->second);
  if (!protocol || !uses_tls(*protocol)) return {};
  return Error{ErrorCode::invalid_config, "the simulator has no TLS: remove security.protocol"};
}

BrokerSettings settings_of_a_node(const Plan& plan) {
  return load_node_settings(shape_of(plan), NodeId{1}, plan.config)->settings;
}

// A group waits for a member that hangs as long as the most patient of its members asks.
Time hanging_time(const Plan& plan, const std::optional<std::string>& group) {
  Time longest{};
  bool one_hangs = false;
  for (const ConsumerPlan& member : plan.consumers) {
    if (member.group != group) continue;
    longest = std::max<Time>(longest, consumer_settings(member.config, group)->max_poll_interval);
    one_hangs = one_hangs || member.hangs;
  }
  return one_hangs ? longest : Time{};
}

}  // namespace

Result<client::ProducerSettings> producer_settings(SettingValues config) {
  TRY(refuse_tls(config));
  add_workload_defaults(config);
  return client::load_producer_settings(config);
}

Result<client::ConsumerSettings> consumer_settings(SettingValues config,
                                                   const std::optional<std::string>& group) {
  TRY(refuse_tls(config));
  add_workload_defaults(config);
  if (group) config["group.id"] = *group;
  config.emplace("enable.auto.commit", "false");
  config.emplace("auto.offset.reset", "earliest");
  return client::load_consumer_settings(config);
}

Time transaction_time(const Plan& plan) {
  if (!has_transactions(plan)) return {};
  Time longest{};
  for (const ProducerPlan* producer : all_producers(plan)) {
    if (!producer->is_transactional()) continue;
    longest = std::max<Time>(longest, producer_settings(producer->config)->transaction_timeout);
  }
  return longest + settings_of_a_node(plan).transactions.timeout_check_interval;
}

// A member may be awaited in its old life, and again after a coordinator has taken over.
Time rebalance_time(const Plan& plan, const ConsumerPlan& member) {
  const GroupSettings groups = settings_of_a_node(plan).groups;
  const client::ConsumerSettings own = consumer_settings(member.config, member.group).value();
  const bool is_classic = own.protocol == client::GroupProtocol::classic;
  const Time session = is_classic ? own.session_timeout : groups.consumer_session_timeout;
  const Time heartbeat = is_classic ? own.heartbeat_interval : groups.consumer_heartbeat_interval;
  return 2 * session + 3 * heartbeat + 2 * groups.initial_rebalance_delay + 4 * member.work +
         hanging_time(plan, member.group);
}

}  // namespace reprise::sim
