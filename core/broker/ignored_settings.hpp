// Kafka's broker settings that have no declaration here. They are known by name, so that a file
// written for Kafka starts, and says what it does not get.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace reprise {

enum class IgnoredBecause {
  java_only,
  not_built,
};

std::optional<IgnoredBecause> find_ignored_setting(std::string_view name);

// Without the families whose names are up to the user, such as listener.name.*.
std::vector<std::string_view> ignored_setting_names(IgnoredBecause reason);

}  // namespace reprise
