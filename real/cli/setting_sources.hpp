// The three places that a broker's settings come from, weakest first.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise::cli {

Result<std::vector<SettingAssignment>> settings_from_file(const std::string& path);

// Only the KAFKA_* variables that name a broker setting: scripts and Kubernetes set many others.
std::vector<SettingAssignment> settings_from_environment();

// Each is KEY=VALUE.
Result<std::vector<SettingAssignment>> settings_from_flags(std::span<const std::string> flags);

}  // namespace reprise::cli
