#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/broker/broker_settings.hpp"

namespace reprise::cli {

// How a command is told a node's settings.
struct NodeOptions {
  std::optional<std::string> file;
  std::vector<std::string> overrides;  // KEY=VALUE
};

// The flags override the KAFKA_* variables, which override the file.
Result<LoadedSettings> gather_settings(const NodeOptions& options);

}  // namespace reprise::cli
