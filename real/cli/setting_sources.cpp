#include "real/cli/setting_sources.hpp"

#include <algorithm>

#include <unistd.h>

#include "core/base/text.hpp"
#include "core/broker/broker_settings.hpp"

namespace reprise::cli {
namespace {

// As in Kafka's Docker image: _ is a dot, __ an underscore and ___ a hyphen.
std::string key_of_variable(std::string_view name) {
  constexpr std::string_view stands_for = "._-";
  std::string key;
  while (!name.empty()) {
    const std::size_t underscores = std::min({name.find_first_not_of('_'), name.size(), 3UL});
    key += underscores == 0 ? name.front() : stands_for[underscores - 1];
    name.remove_prefix(std::max(underscores, 1UL));
  }
  return lower_case(key);
}

}  // namespace

std::vector<SettingAssignment> settings_from_environment() {
  constexpr std::string_view prefix = "KAFKA_";
  std::vector<SettingAssignment> assignments;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string_view variable = *entry;
    const std::size_t equals = variable.find('=');
    if (!variable.starts_with(prefix) || equals == std::string_view::npos) continue;
    const std::string name{variable.substr(0, equals)};
    const std::string key = key_of_variable(name.substr(prefix.size()));
    if (!is_broker_setting(key)) continue;
    assignments.push_back({key, std::string{variable.substr(equals + 1)}, name});
  }
  std::ranges::sort(assignments, {}, &SettingAssignment::origin);
  return assignments;
}

Result<std::vector<SettingAssignment>> settings_from_flags(std::span<const std::string> flags) {
  std::vector<SettingAssignment> assignments;
  for (const std::string_view flag : flags) {
    const std::size_t equals = flag.find('=');
    const std::string_view key = trimmed(flag.substr(0, equals));
    // What follows a mistaken separator may be a password.
    const std::string_view shown = key.substr(0, key.find_first_of(": \t"));
    if (equals == std::string_view::npos || key.empty() || shown != key) {
      return fail(ErrorCode::invalid_config, "--set {}: write KEY=VALUE, such as num.partitions=3",
                  quote(shown));
    }
    assignments.push_back({std::string{key}, std::string{flag.substr(equals + 1)}, "--set"});
  }
  return assignments;
}

}  // namespace reprise::cli
