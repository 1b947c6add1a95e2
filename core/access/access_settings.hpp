#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise {

// The defaults are in the table.
struct AccessSettings {
  bool is_enforced = false;  // Whether ACLs are.
  std::vector<std::string> super_users;
  bool is_open_without_acl = false;

  std::int32_t quota_windows = 0;
  std::int32_t quota_window_seconds = 0;

  std::int32_t max_connections = 0;
  std::int32_t max_connections_per_host = 0;
  std::map<std::string, std::int64_t, std::less<>> max_connections_of_host;
};

std::span<const Declared<AccessSettings>> declared_access_settings();

// For max.connections.per.ip.overrides, whose form the table cannot check. It fails with what is
// wrong.
Result<std::map<std::string, std::int64_t, std::less<>>> parse_host_limits(std::string_view text);

}  // namespace reprise
