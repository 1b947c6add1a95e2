#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise {

// The values that a node was given, and where each came from, for messages that point there.
class GivenSettings {
 public:
  explicit GivenSettings(std::span<const SettingAssignment> assignments);

  const SettingValues& values() const { return values_; }
  bool has(std::string_view key) const { return values_.contains(key); }
  std::string_view origin_of(std::string_view key) const;

  // As given, else the declared default, else empty.
  std::string_view text(std::string_view key) const;
  std::vector<std::string> items(std::string_view key) const { return list_items(text(key)); }

  // "server.properties:7: KEY " and then the complaint.
  template <class... Args>
  std::string about(std::string_view key, fmt::format_string<Args...> format,
                    Args&&... args) const {
    return fmt::format("{}: {} {}", origin_of(key), key,
                       fmt::format(format, std::forward<Args>(args)...));
  }

  template <class... Args>
  Error refuse(std::string_view key, fmt::format_string<Args...> format, Args&&... args) const {
    return {ErrorCode::invalid_config, about(key, format, std::forward<Args>(args)...)};
  }

 private:
  SettingValues values_;
  SettingValues origins_;
};

// A broker setting that has a declaration, as it is known by that name.
std::optional<Setting> find_broker_setting(std::string_view name);

}  // namespace reprise
