#pragma once

#include "real/cli/node_options.hpp"

namespace reprise::cli {

struct RecoverOptions : NodeOptions {
  bool accepts_loss = false;
  bool json = false;
};

// `reprise cluster recover`. Returns the exit status.
int cluster_recover(const RecoverOptions& options);

}  // namespace reprise::cli
