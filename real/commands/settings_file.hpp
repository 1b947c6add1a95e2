#pragma once

#include <string>
#include <vector>

#include "core/base/settings.hpp"

namespace reprise::cli {

// Java properties.
Result<std::vector<SettingAssignment>> settings_from_file(const std::string& path);

}  // namespace reprise::cli
