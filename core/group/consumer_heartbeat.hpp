// The one request of the consumer protocol, by which a member joins, stays and leaves.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/group/assignor.hpp"
#include "core/group/group.hpp"

namespace reprise {

// What is absent has not changed since the member's last one.
struct ConsumerHeartbeat {
  static constexpr std::int32_t joining = 0;
  static constexpr std::int32_t leaving = -1;
  // A static member that means to come back. Its partitions wait for it.
  static constexpr std::int32_t away = -2;

  std::string group_id;
  // A member that joins without one is given one.
  std::string member_id;
  std::int32_t epoch = joining;
  std::optional<std::string> instance_id;
  std::optional<std::string> rack;
  std::string client_id;
  std::string client_host;
  std::optional<std::int32_t> rebalance_timeout_ms;
  std::optional<std::vector<std::string>> topics;
  std::optional<std::string> pattern;
  std::optional<std::string> assignor;
  std::optional<PartitionSet> owned;
};

struct ConsumerAnswer {
  std::string member_id;
  std::int32_t epoch = 0;
  // All that the member may consume. Absent if it knows.
  std::optional<PartitionSet> assignment;
};

// Fails if the settings have switched the protocol off.
Result<void> check_consumer_protocol(const GroupSettings& settings);

// What can be told without the group.
Result<void> check_heartbeat(const ConsumerHeartbeat& heartbeat, const GroupSettings& settings);

// Of a heartbeat that has passed that check. The group may be null, or classic: a member that joins
// then makes a consumer group, as the step's successor.
Result<ConsumerAnswer> answer_heartbeat(const GroupHost& host, Group* group,
                                        const ConsumerHeartbeat& heartbeat, GroupStep& step);

}  // namespace reprise
