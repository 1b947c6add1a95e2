#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/env/logger.hpp"

namespace reprise::cli {

struct ServeOptions {
  std::optional<std::string> file;
  std::vector<std::string> overrides;  // KEY=VALUE
  Level log_level = Level::info;
  bool check = false;  // Print the settings that would apply, and start nothing.
  bool json = false;
};

// `reprise serve`. Returns the exit status.
int serve(const ServeOptions& options);

}  // namespace reprise::cli
