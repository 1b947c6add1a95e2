#pragma once

#include <memory>

#include "core/base/ids.hpp"
#include "core/env/logger.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace reprise::real {

// "2025-01-31T09:30:00.250+01:00 info node 1: the text". In colour only on a terminal.
class StderrLogger final : public Logger {
 public:
  explicit StderrLogger(Level level);
  ~StderrLogger() override;

  void set_level(Level level) { level_ = level; }
  void set_node(NodeId node);

 private:
  bool enabled(Level level) const override { return level >= level_; }
  void write(Level level, std::string_view line) override;

  Level level_;
  std::unique_ptr<spdlog::logger> logger_;
};

}  // namespace reprise::real
