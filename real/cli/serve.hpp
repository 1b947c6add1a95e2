#pragma once

#include "core/env/logger.hpp"
#include "real/cli/node_options.hpp"

namespace reprise::cli {

struct ServeOptions : NodeOptions {
  Level log_level = Level::info;
  bool check = false;  // Print the settings that would apply, and start nothing.
  bool json = false;
};

// `reprise serve`. Returns the exit status.
int serve(const ServeOptions& options);

}  // namespace reprise::cli
