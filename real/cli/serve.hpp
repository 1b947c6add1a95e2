#pragma once

#include "real/cli/node_options.hpp"

namespace reprise::cli {

struct ServeOptions : NodeOptions {
  bool check = false;  // Print the settings that would apply, and start nothing.
  bool json = false;
};

// `reprise serve`. Returns the exit status.
int serve(const ServeOptions& options);

}  // namespace reprise::cli
