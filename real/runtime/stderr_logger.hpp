#pragma once

#include <chrono>
#include <memory>
#include <optional>

#include "core/base/ids.hpp"
#include "real/runtime/log_ration.hpp"
#include "real/runtime/loop.hpp"

namespace spdlog {
class logger;  // NOLINT(readability-identifier-naming)
}

namespace reprise::real {

// In colour only on a terminal; or as JSON, one object a line:
//
//   2025-01-31T09:30:00.250+01:00 info node 1: the text
//   {"time":"2025-01-31T09:30:00.250+01:00","level":"info","node":1,"message":"the text"}
//
// All but debug lines are rationed.
class StderrLogger final : public Logger {
 public:
  static constexpr std::chrono::seconds period{10};

  StderrLogger(Loop& loop, Level level, bool as_json);
  ~StderrLogger() override;

  void set_node(NodeId node);

 private:
  bool enabled(Level level) const override { return level >= level_; }
  bool has_turn(Level level, std::string_view format) override;
  void write(Level level, std::string_view line) override;

  void end_period();

  Loop& loop_;
  Level level_;
  const bool as_json_;
  std::unique_ptr<spdlog::logger> logger_;
  LogRation ration_;
  std::optional<Clock::Timer> period_end_;
};

}  // namespace reprise::real
