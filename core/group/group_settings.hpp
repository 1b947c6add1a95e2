#pragma once

#include <chrono>
#include <span>
#include <string>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct GroupSettings {
  static constexpr std::string_view max_bytes_name = "group.coordinator.max.bytes";

  std::int64_t max_bytes = 0;
  std::vector<std::string> rebalance_protocols;

  std::chrono::milliseconds initial_rebalance_delay{};
  std::chrono::milliseconds min_session_timeout{};
  std::chrono::milliseconds max_session_timeout{};
  std::int32_t max_size = 0;

  std::chrono::milliseconds consumer_session_timeout{};
  std::chrono::milliseconds consumer_heartbeat_interval{};
  std::int32_t consumer_max_size = 0;
  std::vector<std::string> consumer_assignors;
  // Whether a group with members may go over to the consumer protocol, and back.
  bool may_upgrade = false;
  bool may_downgrade = false;

  std::int32_t max_offset_metadata = 0;
  std::chrono::milliseconds offsets_retention{};
  std::chrono::milliseconds retention_check_interval{};

  bool serves_consumer_protocol() const;
};

std::span<const Declared<GroupSettings>> declared_group_settings();

}  // namespace reprise
