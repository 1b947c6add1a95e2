// The places that a broker's settings come from, weakest first: its file, and these two.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "core/base/settings.hpp"
#include "real/commands/settings_file.hpp"

namespace reprise::cli {

// Only the KAFKA_* variables that name a broker setting: scripts and Kubernetes set many others.
std::vector<SettingAssignment> settings_from_environment();

// Each is KEY=VALUE.
Result<std::vector<SettingAssignment>> settings_from_flags(std::span<const std::string> flags);

}  // namespace reprise::cli
